import { parse } from 'yaml';
import { decodeFile } from '#model';
import { sharedServer } from '../support/server.js';

const varve = sharedServer();
const YAML = `model: saved
validFrom: 2026-01-01
terms:
  - id: size
    name: Größe
    definition: |
      One line
      and another
datasets:
  - { namespace: n, name: Zürich, terms: [size] }
`;
const decodeText = (bytes: Buffer, encoding?: string) => decodeFile(bytes, 'model.yaml', { encoding });
const loose = (text: string) => `\n \n${text.replace(/\n(?=\S)/g, '\n\n')}\n\n`.replaceAll('\n', '\r\n');

beforeAll(() => varve.apply(YAML));

describe.each([
  ['YAML', YAML],
  ['JSON', JSON.stringify(parse(YAML), null, 2)],
])('a model file in %s with CRLF and blank lines is the same model', (_format, clean) => {
  const text = loose(clean);
  test.each([
    ['with a byte order mark', decodeText(Buffer.from(`\ufeff${text}`))],
    ['when a client leaves that mark in', `\ufeff${text}`],
    ['as UTF-16', decodeText(Buffer.from(`\ufeff${text}`, 'utf16le'))],
    ['as big-endian UTF-16', decodeText(Buffer.from(`\ufeff${text}`, 'utf16le').swap16())],
    ['as UTF-16 with no mark', decodeText(Buffer.from(text, 'utf16le'), 'utf-16le')],
    ['as Windows-1252', decodeText(Buffer.from(text, 'latin1'), 'windows-1252')],
  ])('%s', async (_form, source) => {
    expect(await varve.apply(source)).toMatchObject({ commit: null, changes: [] });
  });
});
