import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { LIMITS, templateTables, workbookOf } from '#sheets';
import { dateCell, fourDigits, read, struck, type TestCell, workbook } from '../support/sheets.js';

const HEADER = ['Source Table', 'Source Column', 'Target Table', 'Target Column', 'Rule', 'Effective Date'];
const ROWS = [
  ['kunden', 'größe', 'customers', 'size', 'round(x, 2); in €', '2026-03-31'],
  ['kunden', 'name', 'customers', 'name', 'say "no"', '2026-04-03'],
];
const EDGES = [
  'kunden.größe > customers.size [round(x, 2); in €] from 2026-03-31',
  'kunden.name > customers.name [say "no"] from 2026-04-03',
];

const csv = (rows: string[][], delimiter = ',', end = '\n') =>
  rows
    .map(
      (row) =>
        row.map((cell) => (/[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(delimiter) +
        end,
    )
    .join('');
const withDates = (...dates: TestCell[]) => [HEADER, ...ROWS.map((row, n) => [...row.slice(0, 5), dates[n]])];
const CLEAN = csv([HEADER, ...ROWS]);

describe('a sheet gives the same model when it is saved', () => {
  const reheaded = (header: string) => csv([header.split('|'), ...ROWS]);
  test.each<[string, string | Buffer]>([
    ['plainly', CLEAN],
    ['with semicolons', csv([HEADER, ...ROWS], ';')],
    ['with tabs', csv([HEADER, ...ROWS], '\t')],
    ['with a line that names the delimiter', `sep=|\r\n${csv([HEADER, ...ROWS], '|')}`],
    ['with spaces around its commas', csv([HEADER, ...ROWS], ' , ')],
    ['with a byte order mark and CRLF', `\uFEFF${csv([HEADER, ...ROWS], ',', '\r\n')}`],
    ['with CR alone', csv([HEADER, ...ROWS], ',', '\r')],
    ['as UTF-16', iconv.encode(csv([HEADER, ...ROWS], '\t', '\r\n'), 'utf-16le', { addBOM: true })],
    ['as big-endian UTF-16', iconv.encode(CLEAN, 'utf-16be', { addBOM: true })],
    [
      'under titles with commas',
      `Source to target mapping, v2, final\nBy A, B, C\n\n${csv([HEADER, ...ROWS], ';')}`,
    ],
    [
      'with empty rows and columns',
      csv(
        [[], HEADER, ['', ''], ROWS[0], [], ROWS[1]].map((row) => [
          '',
          ...row.slice(0, 2),
          '',
          ...row.slice(2),
          '',
        ]),
      ),
    ],
    [
      'with its header repeated, and a footer',
      `${csv([HEADER, ROWS[0], HEADER, ROWS[1]])}End of report\n\x1A`,
    ],
    [
      'with odd case and spaces in its header',
      reheaded(
        ' SOURCE  TABLE|source column\u00A0|TargetTable|target_column_name*|RULE|Effective date (UTC)',
      ),
    ],
    [
      'with other words in its header',
      reheaded('src_dataset|Source Field Name|gold_target_table|Column Name|ETL Rules|Valid From'),
    ],
    ['in German', reheaded('Quelltabelle|Quellfeld|Zieltabelle|Zielspalte|Regel|Gültig ab')],
    [
      'under bands',
      csv([
        ['Source', '', 'Target', '', 'Rule'],
        ['Table', 'Column', 'Table', 'Column', '', 'Start date'],
        ...ROWS,
      ]),
    ],
    ['with ditto marks', csv([HEADER, ROWS[0], ['"', 'name', 'ditto', ...ROWS[1].slice(3)]])],
    [
      'as a workbook, after a cover',
      workbook([{ name: 'Cover', rows: [['Mappings'], ['Version', 2]] }, { rows: [HEADER, ...ROWS] }]),
    ],
    [
      'with merged cells',
      workbook([
        {
          rows: [['Mappings'], HEADER, ROWS[0], [null, 'name', null, ...ROWS[1].slice(3)], ['Part two']],
          merges: ['A1:F1', 'A3:A4', 'C3:C4', 'A5:F5'],
        },
      ]),
    ],
    ['with date cells', workbook([{ rows: withDates(dateCell(46112), dateCell(46115)) }])],
    [
      'with date cells that count from 1904',
      workbook([{ rows: withDates(dateCell(44650), 44653) }], { from1904: true }),
    ],
    [
      'with a formula',
      workbook([
        {
          rows: [
            HEADER,
            ROWS[0],
            [{ xml: '<c r="%" t="str"><f>A2</f><v>kunden</v></c>' }, ...ROWS[1].slice(1)],
          ],
        },
      ]),
    ],
    ...[
      ['46112', '46115'],
      ['31/03/2026', '03/04/2026'],
      ['3/31/26', '4/3/26'],
      ['31.03.2026', '3.4.2026'],
      ['20260331', '2026/04/03'],
      ['31-Mar-26', '03APR2026'],
      ['March 31, 2026', 'Friday, 3rd April 2026'],
      ['31. März 2026', '3 avril 2026'],
      ['2026-03-31 00:00:00', '2026-04-03 12:00 AM'],
      ['26.090', '2026-093'],
    ].map((dates): [string, string] => [
      `with dates such as ${dates.join(' and ')}`,
      csv(withDates(...dates) as string[][]),
    ]),
  ])('%s', async (_, content) => {
    const { edges, rows } = await read(content);
    expect(edges).toEqual(EDGES);
    expect(rows.filter(({ outcome }) => outcome === 'REFUSED')).toEqual([]);
  });
});

describe('a date', () => {
  const dated = (...dates: string[]) => csv(withDates(...dates) as string[][]);

  test('that the file does not settle is refused with its cell and the option, which settles it', async () => {
    const sheet = dated('03/04/2026', '05/05/2026');
    expect((await read(sheet)).remarks).toEqual([
      '2 REFUSED: cell F2: "03/04/2026" may be 2026-04-03 or 2026-03-04. Give --date-order dmy or --date-order mdy (dateOrder in a profile)',
    ]);
    expect((await read(sheet, { dateOrder: 'mdy' })).edges[0]).toMatch(/from 2026-03-04$/);
  });

  test('is not settled by rows that disagree with each other', async () => {
    const { remarks } = await read(`${dated('31/03/2026', '03/31/2026')}a,b,c,d,,03/04/2026`);
    expect(remarks).toEqual([expect.stringMatching(/^4 REFUSED: cell F4.*--date-order/)]);
  });

  test.each(['Q1 2026', 'Mar 2026', '2026', '31/02/2026', '31/03/26', '26.366', '1066-10-14'])(
    'such as %s is refused',
    async (date) => {
      expect((await read(dated(date, '2026-04-03'))).remarks).toEqual([
        expect.stringMatching(/^2 REFUSED: cell F2/),
      ]);
    },
  );

  test('is never assumed', async () => {
    expect((await read(dated('', '2026-04-03'), { validFrom: null })).remarks).toEqual([
      expect.stringMatching(/^2 REFUSED: cell F2 .*--valid-from/),
    ]);
    const { tabs, edges } = await read('Source table,Target table\na,b', { validFrom: null });
    expect([tabs[0].problems, edges]).toEqual([[expect.stringContaining('--valid-from')], []]);
  });

  test('ends a row on its last day, and a high date or a word for none does not', async () => {
    const { edges, remarks } = await read(
      'Source table,Target table,Valid to\na,t,2026-06-30 00:00:00\nb,t,31/12/9999\nc,t,2958465\nd,t,open\ne,t,2025-12-31',
    );
    expect(edges).toEqual(['a > t to 2026-06-30', 'b > t', 'c > t', 'd > t']);
    expect(remarks).toEqual(['6 SKIPPED: it ends before the effective date']);
  });
});

describe('in a workbook', () => {
  const head = HEADER.slice(0, 4);

  test('a struck row is skipped, one struck in part is refused, and a hidden one is taken, unless a profile says otherwise', async () => {
    const partly = {
      xml: '<c r="%" t="inlineStr"><is><r><rPr><strike/></rPr><t>old</t></r><r><t>new</t></r></is></c>',
    };
    const file = workbook([
      {
        rows: [head, ['a', 'x', 't', 'x'].map(struck), ['b', partly, 't', 'y'], ['c', 'z', 't', 'z']],
        hiddenRows: [4],
      },
    ]);
    expect((await read(file)).remarks).toEqual([
      '2 SKIPPED: it is struck through',
      expect.stringMatching(/^3 REFUSED: cell B3 has struck-through text/),
      '4 TAKEN: it is hidden',
    ]);
    expect((await read(file, { profile: { struckRows: 'take', hiddenRows: 'skip' } })).edges).toEqual([
      'a.x > t.x',
      'b.oldnew > t.y',
    ]);
  });

  test('a hidden tab is read only where a profile names it', async () => {
    const file = workbook([{ name: 'Old', hidden: true, rows: [head, ['a', 'x', 't', 'x']] }]);
    expect((await read(file)).tabs[0].skipped).toContain('hidden');
    expect((await read(file, { profile: { tabs: [{ name: 'old' }] } })).edges).toEqual(['a.x > t.x']);
  });

  test('an error, or a formula with no saved result, is refused', async () => {
    const cells = ['<c r="%" t="e"><f>Z1</f><v>#REF!</v></c>', '<c r="%"><f>Z1</f></c>'];
    expect(
      (await read(workbook([{ rows: [head, ...cells.map((xml) => ['a', { xml }, 't', 'x'])] }]))).remarks,
    ).toEqual([
      '2 REFUSED: cell B2 holds the error #REF!',
      expect.stringMatching(/^3 REFUSED: cell B3 holds a formula with no saved result/),
    ]);
  });

  test('numbers, escapes and pronunciations read as they are shown', async () => {
    const phonetic = {
      xml: '<c r="%" t="inlineStr"><is><t>残高&#x1F600;_x005F_x0041_</t><rPh><t>ザンダカ</t></rPh></is></c>',
    };
    const file = workbook([
      { rows: [head, [phonetic, { xml: '<c r="%"><v>1.1000000000000001</v></c>' }, 't', fourDigits(10)]] },
    ]);
    expect((await read(file)).edges).toEqual(['残高😀_x0041_.1.1 > t.0010']);
  });
});

test('the template has no rows, and each of its columns is read', async () => {
  const { tabs, rows } = await read(await workbookOf(templateTables()));
  expect(tabs.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
    'Guide null',
    'Mappings mappings',
    'Ownership ownership',
    'Glossary glossary',
  ]);
  expect(tabs.slice(1).flatMap(({ columns }) => columns.filter(({ roles }) => roles.length !== 1))).toEqual(
    [],
  );
  expect(rows.filter(({ tab }) => tab > 0)).toEqual([]);
});

test('each tab of the template prints one page wide, in rows as high as their text', async () => {
  const parts = Object.entries(unzipSync(await workbookOf(templateTables())));
  const tabs = parts.filter(([path]) => /sheet\d\.xml$/.test(path)).map(([, bytes]) => strFromU8(bytes));
  expect(tabs).toHaveLength(4);
  for (const xml of tabs) expect(xml).toMatch(/fitToPage="1".*fitToHeight="0"/s);
  expect(tabs[0]).toMatch(/<row r="2" ht="45"/);
});

describe('a file is refused, with what to do, if it is', () => {
  const compound = (stream: string) =>
    Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(stream, 'utf16le')]);
  const sound = workbook([{ rows: [HEADER, ...ROWS] }]);
  /** With another size for its last part in the zip's directory. */
  const claiming = (size: number) => {
    const bytes = Buffer.from(sound);
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
    return bytes;
  };

  test.each<[string, string | Uint8Array, RegExp]>([
    ['an .xls workbook', compound('Workbook'), /old \.xls format.*save it as \.xlsx/],
    ['protected by a password', compound('EncryptedPackage'), /protected by a password.*save a copy/],
    ['an OpenDocument file', zipSync({ 'content.xml': strToU8('<a/>') }), /OpenDocument.*save it as \.xlsx/],
    ['some other zip', zipSync({ 'a.txt': strToU8('a') }), /no workbook/],
    ['a web page', '<html><table>', /web page.*save it as/],
    ['not text', 'Source table,Target table\na\0b,c', /NUL byte in line 2/],
    ['empty', ' \n', /is empty/],
    ['cut short', sound.subarray(0, 400), /damaged or cut short/],
    ['a zip that unpacks hugely', claiming(4e9), /unpacks to more than the limit of 400 MB.*split it/],
    ['a zip that unpacks to more than it says', claiming(100), /damaged.*too many bytes/],
    ['too large', Buffer.alloc(LIMITS.bytes + 1), /limit of 20 MB.*split it/],
    ['too long', 'a\n'.repeat(LIMITS.rows + 1), /limit of 250,000 rows/],
    [
      'left with a quote open',
      'Source table,Target table\na,b\n"c,d\ne,f',
      /row 3: a quote opens and never closes/,
    ],
  ])('%s', async (_, content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test("Excel's lock file", async () => {
    await expect(read('x', { name: '~$map.xlsx' })).rejects.toThrow('lock file');
  });
});
