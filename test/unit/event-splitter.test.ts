import fc from 'fast-check';
import { EventSplitter } from '#openlineage';

function split(text: string, chunkSize = text.length) {
  const splitter = new EventSplitter(1e6);
  const found = [];
  for (let at = 0; at < text.length; at += chunkSize)
    found.push(...splitter.push(text.slice(at, at + chunkSize)));
  return [...found, ...splitter.end()].map(({ line, text }) => [line, text.trim()]);
}

test('any layout, cut into chunks anywhere, gives the same events', () => {
  const layouts = [
    (events) => events.map((event) => JSON.stringify(event)).join('\n'),
    (events) => `\uFEFF${events.map((event) => JSON.stringify(event)).join('\r\n\r\n')}\r\n`,
    (events) => events.map((event) => JSON.stringify(event)).join(''),
    (events) => events.map((event) => JSON.stringify(event, null, 2)).join('\n'),
    (events) => JSON.stringify(events),
    (events) => JSON.stringify(events, null, '\t'),
    (events) => JSON.stringify(events, null, 1).replace(/^ +/gm, ''),
    (events) => JSON.stringify(events).replaceAll('[{"name', '[\n{"name'),
  ];
  const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', '{', '}', '[', ']', ',', '\n', 'é') });
  const event = fc.record({ name: text, inputs: fc.array(fc.record({ name: text }), { maxLength: 2 }) });
  fc.assert(
    fc.property(
      fc.array(event),
      fc.constantFrom(...layouts),
      fc.integer({ min: 1, max: 40 }),
      (events, layOut, size) => {
        expect(split(layOut(events), size).map(([, one]) => JSON.parse(one))).toEqual(events);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['inside a string', '{"a":"cut'],
  ['between members', '{"a":1,'],
  ['after a value', '{"a":{"b":1}'],
  ['after a key', '{"a":'],
  ['inside a list', '{"a":['],
  ['that is no JSON at all', 'Traceback (most recent call last):'],
])('a line of NDJSON cut off %s costs only itself', (_where, broken) => {
  expect(split(`{"n":1}\n${broken}\n{"n":3}\n{"n":4}\n`)).toEqual([
    [1, '{"n":1}'],
    [2, broken],
    [3, '{"n":3}'],
    [4, '{"n":4}'],
  ]);
});

test('an array that never closes is reported at its bracket', () => {
  expect(split('\n[{"n":1},\n{"n":2},')).toEqual([
    [2, '{"n":1}'],
    [3, '{"n":2}'],
    [2, '['],
  ]);
});
