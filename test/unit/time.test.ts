import { Calendar, FOREVER, formatInstant, merge, parseInstant, splice, subtract } from '#time';

describe('instants', () => {
  test.each([
    ['2026-03-31T17:00:00Z', '2026-03-31T17:00:00.000000Z'],
    ['2026-03-31T17:00:11.5Z', '2026-03-31T17:00:11.500000Z'],
    ['2026-03-31T17:00:00.123456789Z', '2026-03-31T17:00:00.123456Z'],
    ['2026-03-31T17:00:00.000013', '2026-03-31T17:00:00.000013Z'],
    ['2026-03-31 03:00:00+10:00', '2026-03-30T17:00:00.000000Z'],
    ['2026-03-31T17:00-0530', '2026-03-31T22:30:00.000000Z'],
    ['2026-03-31T17:00:00+02:00[Europe/Paris]', '2026-03-31T15:00:00.000000Z'],
    ['2016-12-31T23:59:60Z', '2016-12-31T23:59:59.999999Z'],
    ['1969-12-31T23:59:59.999999Z', '1969-12-31T23:59:59.999999Z'],
    ['2250-12-31T23:59:59.999999Z', '2250-12-31T23:59:59.999999Z'],
  ])('%s is %s', (text, utc) => {
    expect(formatInstant(parseInstant(text))).toBe(utc);
  });

  test.each([
    ['2026-02-29', 'is not on the calendar'],
    ['2026-13-01', 'is not on the calendar'],
    ['2026-03-00', 'is not on the calendar'],
    ['2026-03-31T24:00:00Z', 'is not on the calendar'],
    ['2026-03-31T10:00:00+25:00', 'impossible zone offset'],
    ['03/04/2026', 'write 2026-03-31'],
    ['0001-01-01T00:00:00Z', 'outside the years 1700 to 2250'],
  ])('%s is refused: %s', (text, cause) => {
    expect(() => parseInstant(text)).toThrow(cause);
  });
});

describe('a bare date in the business time zone', () => {
  const berlin = new Calendar('Europe/Berlin');

  test('starts, ends and is asked about as that day, also when the clocks change', () => {
    expect(formatInstant(berlin.start('2026-03-29'))).toBe('2026-03-28T23:00:00.000000Z');
    expect(formatInstant(berlin.end('2026-03-29'))).toBe('2026-03-29T22:00:00.000000Z');
    expect(formatInstant(berlin.moment('2026-03-29'))).toBe('2026-03-29T21:59:59.999999Z');
  });

  test('starts at one o’clock where the clocks skip midnight', () => {
    expect(formatInstant(new Calendar('America/Santiago').start('2026-09-06'))).toBe(
      '2026-09-06T04:00:00.000000Z',
    );
  });

  test('is written back as it was read, and any other instant in full', () => {
    expect(berlin.writeStart(berlin.start('2026-07-01'))).toBe('2026-07-01');
    expect(berlin.writeEnd(berlin.end('2026-07-01'))).toBe('2026-07-01');
    expect(berlin.writeStart(parseInstant('2026-07-01'))).toBe('2026-07-01T00:00:00Z');
  });

  test('9999-12-31 as an end is no end', () => {
    expect(berlin.end('9999-12-31')).toBe(FOREVER);
  });
});

test('periods merge when they touch, and holes cut them', () => {
  const period = (from: number, to: number) => ({ from, to });
  expect(merge([period(5, 7), period(1, 3), period(3, 4), period(9, 9)])).toEqual([
    period(1, 4),
    period(5, 7),
  ]);
  expect(subtract(period(0, 10), [period(8, 12), period(-1, 1), period(4, 5)])).toEqual([
    period(1, 4),
    period(5, 8),
  ]);
});

describe('splicing a new value over an old one that holds from 10 to 20', () => {
  const old = { value: 'old', from: 10, to: 20 };
  const spliced = (value: string, from: number, to: number) => {
    const wanted = [{ value, from, to }];
    const { close, open } = splice({
      recorded: [old],
      wanted,
      windows: wanted,
      identify: (entry) => entry.value,
    });
    return [close.length, open.map((entry) => `${entry.value} ${entry.from}-${entry.to}`).sort()];
  };

  test.each([
    ['before', 1, 5, 0, []],
    ['meets', 5, 10, 0, []],
    ['overlaps', 5, 15, 1, ['old 15-20']],
    ['is finished by', 5, 20, 1, []],
    ['contains', 5, 25, 1, []],
    ['starts', 10, 15, 1, ['old 15-20']],
    ['equals', 10, 20, 1, []],
    ['is started by', 10, 25, 1, []],
    ['during', 12, 18, 1, ['old 10-12', 'old 18-20']],
    ['finishes', 15, 20, 1, ['old 10-15']],
    ['is overlapped by', 15, 25, 1, ['old 10-15']],
    ['is met by', 20, 25, 0, []],
    ['after', 22, 25, 0, []],
  ])('%s', (_relation, from, to, closed, left) => {
    expect(spliced('new', from, to)).toEqual([closed, [`new ${from}-${to}`, ...left]]);
  });

  test('the same value changes nothing inside, and extends where it touches', () => {
    expect(spliced('old', 12, 18)).toEqual([0, []]);
    expect(spliced('old', 20, 25)).toEqual([1, ['old 10-25']]);
  });
});
