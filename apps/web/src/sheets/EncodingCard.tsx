import { type ReactNode, useMemo } from 'react';
import { Menu } from '../ui/controls.js';
import { Card } from '../ui/Page.js';
import type { Upload } from './importing.js';

interface Props {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Undefined until the user or a profile names one. */
  readonly encoding: Upload['encoding'];
  readonly onChange: (encoding: string) => void;
}

const ENCODINGS: Readonly<Record<string, string>> = {
  'windows-1252': 'Western European',
  'windows-1250': 'Central European',
  'windows-1257': 'Baltic',
  'windows-1251': 'Cyrillic',
  'windows-1253': 'Greek',
  'windows-1254': 'Turkish',
  'windows-1255': 'Hebrew',
  'windows-1256': 'Arabic',
  'windows-1258': 'Vietnamese',
  'windows-874': 'Thai',
  'iso-8859-15': 'Western European',
  'iso-8859-2': 'Central European',
  macintosh: 'Western European',
  shift_jis: 'Japanese',
  'euc-kr': 'Korean',
  gb18030: 'Simplified Chinese',
  big5: 'Traditional Chinese',
  'utf-16le': 'Unicode',
  'utf-16be': 'Unicode',
};

const LINES_SHOWN = 6;
const CHARACTERS_BEFORE = 80;
const CHARACTERS_SHOWN = 240;
const BEYOND_ASCII = /[^\t -~]/;

/** Only letters beyond ASCII show whether an encoding is the right one, wherever in the file they are. */
function tellingLines(bytes: Uint8Array, encoding: string): { number: number; text: string }[] {
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  const telling = lines.flatMap((text, index) => (BEYOND_ASCII.test(text) ? index : []));
  return (telling.length > 0 ? telling : [...lines.keys()]).slice(0, LINES_SHOWN).map((index) => {
    const line = lines[index] ?? '';
    const from = Math.max(0, line.search(BEYOND_ASCII) - CHARACTERS_BEFORE);
    return { number: index + 1, text: (from > 0 ? '…' : '') + line.slice(from, from + CHARACTERS_SHOWN) };
  });
}

/** Lets the user say how a file that is not UTF-8 was saved, by how its text then reads. */
export function EncodingCard({ name, bytes, encoding, onChange }: Props): ReactNode {
  const lines = useMemo(() => tellingLines(bytes, encoding ?? 'utf-8'), [bytes, encoding]);
  return (
    <Card
      title="Encoding"
      lead={
        <small>
          <bdi>{name}</bdi> is not saved as UTF-8. Choose the encoding in which these lines read right.
        </small>
      }
      actions={
        <Menu
          aria-label={`Encoding of ${name}`}
          value={encoding ?? ''}
          onChange={({ target }) => onChange(target.value)}
        >
          <option value="" disabled>
            Choose an encoding
          </option>
          {encoding != null && !(encoding in ENCODINGS) && <option>{encoding}</option>}
          {Object.entries(ENCODINGS).map(([value, script]) => (
            <option key={value} value={value}>
              {script} ({value})
            </option>
          ))}
        </Menu>
      }
    >
      <div className="import-sample import-text" role="region" aria-label={`Text of ${name}`} tabIndex={0}>
        <table>
          <tbody>
            {lines.map(({ number, text }) => (
              <tr key={number}>
                <th scope="row">{number}</th>
                <td>
                  <bdi>{text}</bdi>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
