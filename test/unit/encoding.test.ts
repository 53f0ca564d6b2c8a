import { Readable } from 'node:stream';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { decodeFile, decodeFileStream } from '#model';
import { job } from '../support/mainframe.js';
import { read } from '../support/sheets.js';

async function streamed(bytes: Buffer, size: number, encoding?: string) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  let text = '';
  for await (const part of decodeFileStream(bytes, Readable.from(chunks), 'f', { encoding })) text += part;
  return text;
}

test.each([
  ['windows-1252', '€ Š “Größe”'],
  ['windows-1250', 'Łódź Plzeň'],
  ['shift_jis', '勘定表'],
  ['utf-16le', 'Ċ 上 😀'],
  ['utf-16be', 'Ċ 上 😀'],
  ['utf-8', 'Zürich 😀'],
])('%s is read the same whole and in chunks of any size', async (encoding, line) => {
  const text = `${line}\n${line}\n`;
  const bytes = iconv.encode(text, encoding);
  expect(decodeFile(bytes, 'f', { encoding })).toBe(text);
  for (const size of [1, 2, 3, 100]) expect(await streamed(bytes, size, encoding)).toBe(text);
});

test.each(['utf-8', 'utf-16le', 'utf-16be'])(
  'a byte order mark of %s counts before a named encoding',
  (marked) => {
    expect(
      decodeFile(iconv.encode('Zürich', marked, { addBOM: true }), 'f', { encoding: 'windows-1250' }),
    ).toBe('Zürich');
  },
);

test('the line at fault is named, however far in, and whatever stands before it', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 0, max: 6000 }),
      fc.constantFrom('fc0a61', 'c30a61', 'e282'),
      async (before, fault) => {
        const bytes = Buffer.concat([
          Buffer.from('Zürich \uFFFD 😀\r\n'.repeat(before)),
          Buffer.from(fault, 'hex'),
        ]);
        const message = `f: line ${before + 1} is not valid UTF-8`;
        expect(() => decodeFile(bytes, 'f')).toThrow(message);
        await expect(streamed(bytes, 1000)).rejects.toThrow(message);
      },
    ),
    { seed: 1, numRuns: 12 },
  ));

test('a profile gives each file its encoding, and an unknown one is refused', async () => {
  const sheet = iconv.encode('Source table,Target table\nksięga,Łódź', 'windows-1250');
  const tabs = [
    { file: 'de*', encoding: 'windows-1252' },
    { file: 'pl*', encoding: 'windows-1250' },
  ];
  expect((await read(sheet, { name: 'pl.csv', profile: { tabs } })).edges).toEqual(['księga > Łódź']);
  await expect(read(sheet, { profile: { encoding: 'ansi' } })).rejects.toThrow('"ansi" is no known encoding');
});

test('a scan lists a manual that is not UTF-8, and goes on', () => {
  const { report } = job('', { 'README.txt': Buffer.from('Read me\nGröße', 'latin1') });
  expect(JSON.stringify(report.members)).toContain('line 2 is not valid UTF-8');
});
