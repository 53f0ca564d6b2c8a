// Each kind of fault has its case under test/fixtures/cases/sheets, and other inputs of that kind. All are model-labelled.
import { readFileSync } from 'node:fs';
import { namedNode } from '#model';
import { FORMAT_MARK, writeProfile } from '#sheets';
import { read, type TestCell, workbook } from '../support/sheets.js';

const caseOf = (path: string) => readFileSync(`test/fixtures/cases/sheets/${path}`);
const HEAD = ['Source table', 'Source column', 'Target table', 'Target column'];
const csv = (...rows: string[][]) =>
  rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join()).join('\n');
const sheet = (...rows: string[][]) => csv(HEAD, ...rows);
/** The first setting that a message offers. */
const hintIn = (message: string) => /[sS]et (\w+: .*?) in a profile/.exec(message)![1];

describe('a tab with a target column', () => {
  test('has its source column found under a longer heading', async () => {
    expect((await read(caseOf('source-field-unread/map.csv'))).edges).toEqual([
      'vendors.txt.VNAME > dim_vendor.name [trim]',
      'vendors.txt.VTEL > dim_vendor.phone [digits only]',
    ]);
    const file = 'SRC_COLLECTION,SRC_TABLE_FIELD,target_model,Target Table Column Name\na,x,t,y';
    expect((await read(file)).edges).toEqual(['a.x > t.y']);
  });

  test('is refused while an unread column may be its source column', async () => {
    const file = 'Source table,Taken from,Target table,Target column\na,x,t,y';
    const { edges, tabs } = await read(file);
    expect([edges, tabs[0].problems]).toEqual([[], [expect.stringContaining('column B ("Taken from")')]]);
    expect((await read(file, { profile: 'columns: { sourceField: Taken from }' })).edges).toEqual([
      'a.x > t.y',
    ]);
    expect((await read(file, { profile: 'columns: { sourceField: null }' })).edges).toEqual(['a > t']);
  });

  test('does not take qualified fields for tables', async () => {
    const file = 'target_table,target_column,source\nt,y,a.x';
    const { edges, tabs } = await read(file);
    expect([edges, tabs[0].problems]).toEqual([[], [expect.stringContaining('qualifiedFields: true')]]);
    expect((await read(file, { profile: `{ ${hintIn(tabs[0].problems[0])} }` })).edges).toEqual([
      'a.x > t.y',
    ]);
  });

  test('gives each of two bare field columns to the table before it', async () => {
    expect((await read('Source table,Field,Logic,Target table,Field\na,x,,t,y')).edges).toEqual([
      'a.x > t.y',
    ]);
    expect((await read('Target table,Column,Source table,Column\nt,y,a,x')).edges).toEqual(['a.x > t.y']);
  });

  test('does not take a table for a part of its field', async () => {
    const file = sheet(['a', 'a.x', 't', 'y']);
    const { edges, remarks } = await read(file);
    expect(edges).toEqual([]);
    expect((await read(file, { profile: hintIn(remarks[0]) })).edges).toEqual(['a.x > t.y']);
    expect((await read(file, { profile: 'qualifiedFields: false' })).edges).toEqual(['a.a.x > t.y']);
  });

  test('says so where it can only link tables', async () => {
    const { edges, tabs } = await read('Source table,Target table,Target column\na,t,y');
    expect([edges, tabs[0].warnings]).toEqual([['a > t'], [expect.stringContaining('just the tables')]]);
  });
});

describe('a placeholder', () => {
  test('that is a word for none with a reason is no dataset', async () => {
    const { edges, sections, remarks } = await read(caseOf('placeholder-as-table/map.csv'));
    expect(edges).toEqual(['guest.guest_no > dim_guest.guest_key [copy]']);
    expect(sections.datasets.map(({ name }) => name).sort()).toEqual(['dim_guest', 'guest']);
    expect(remarks).toEqual(
      [3, 4].map((row) => expect.stringMatching(`^${row} SKIPPED: it names no target`)),
    );
    for (const text of ['N/A (silver only)', '-(nicht geladen)', 'none - personal data'])
      expect((await read(sheet(['a', 'x', text, '']))).remarks).toEqual(['2 SKIPPED: it names no target']);
  });

  test.each([
    '(not loaded)',
    '<none>',
    '[not mapped]',
    '- dropped -',
    'Not loaded',
    'not in scope',
    'NOT_MAPPED',
    'TBD (ask Jo)',
    'to be confirmed',
    'ignored',
    '...',
    '∅',
    'see below',
    'entfällt',
    'Do not load',
    'Not carried forward',
    'Filter only',
    'Used in join',
    'Excluded',
    'ETL generated',
    'Static value',
    'SYSDATE',
    'CURRENT_TIMESTAMP',
  ])('such as %s is refused with its cell, wherever a name should be', async (text) => {
    const head = [...HEAD, 'Target schema', 'Job'];
    for (const [column, letter] of [...'ABCDEF'].entries()) {
      const file = csv(head, ['a', 'x', 't', 'y', 's', 'j'].with(column, text));
      const { edges, remarks } = await read(file);
      expect([edges, remarks]).toEqual([[], [expect.stringMatching(`^2 REFUSED: cell ${letter}2`)]]);
    }
  });

  test('in any language shows by standing for both a table and its field', async () => {
    expect((await read(sheet(['a', 'x', 'ej med', 'ej med']))).remarks).toEqual([
      expect.stringMatching(/^2 REFUSED: cell D2.*none: \["ej med"\]/),
    ]);
    expect((await read(sheet(['a', 'x', 'country', 'country']))).edges).toEqual(['a.x > country.country']);
  });

  test('is blank once the hint is followed, and a name in double quotes', async () => {
    const file = sheet(['a', 'x', 'Not loaded', '-']);
    const profile = hintIn((await read(file)).remarks[0]);
    expect((await read(file, { profile })).remarks).toEqual(['2 SKIPPED: it names no target']);
    expect((await read(sheet(['a', 'x', '"Not loaded"', 'y']))).edges).toEqual(['a.x > Not loaded.y']);
  });
});

describe('a note beside a name', () => {
  test('is refused, and dropped once the hint is followed', async () => {
    const file = caseOf('note-in-field/map.csv');
    const { remarks } = await read(file);
    expect(remarks).toEqual([expect.stringMatching(/^3 REFUSED: cell D3: "maker \(fallback\)"/)]);
    expect((await read(file, { profile: hintIn(remarks[0]) })).edges).toEqual([
      'master.maker > dim_item.maker',
      'web_item.maker_txt > dim_item.maker',
    ]);
  });

  test.each([
    'y [old]',
    'y (if a, else b)',
    'y - fallback',
    'y -- new',
    'y: only EU',
    'y *',
    'y?',
    'y\n(old)',
    'y（旧）',
    'y¹',
    'y PK',
  ])('as in %s makes no table and no field', async (text) => {
    const file = sheet(['a', 'x', 't', text], ['a', 'x', text, 'z']);
    expect((await read(file)).remarks).toEqual(
      ['D2', 'C3'].map((cell) => expect.stringMatching(`REFUSED: cell ${cell}.*with a note`)),
    );
    expect((await read(file, { profile: 'notes: drop' })).edges).toEqual(['a.x > t.y', 'a.x > y.z']);
  });

  test.each([
    'cust_id if null',
    'qty and price',
    '(new) y',
    'x -> y',
    'order fields',
    'maker if null',
    'orders o',
    'ORDERS JOIN LINES',
    'NEW: maker',
    'Amount (EUR)',
  ])('that cannot be cut off, as in %s, is refused', async (text) => {
    expect((await read(sheet(['a', text, 't', 'y']), { profile: 'notes: drop' })).remarks).toEqual([
      expect.stringMatching(/^2 REFUSED: cell B2/),
    ]);
  });

  test('is found in each item of a list', async () => {
    const file = sheet(['a', 'x + z (rarely)', 't', 'y']);
    expect((await read(file, { profile: { separators: ['+'] } })).remarks[0]).toContain(
      '"z (rarely)" may be a name with a note',
    );
    expect((await read(file, { profile: { separators: ['+'], notes: 'drop' } })).edges).toEqual([
      'a.x > t.y',
      'a.z > t.y',
    ]);
  });

  test('is not seen in names that only look unusual, or where the profile keeps notes', async () => {
    const { edges } = await read(
      sheet(
        ['PAY.GDG(+1)', 'items[].qty', 'C 01.00 - Own funds', 'Profit and loss'],
        ['gl_export 2026.csv', 'Amount EUR', '[dbo].[Order (old)]', 'y'],
      ),
    );
    expect(edges).toEqual([
      'PAY.GDG(+1).items[].qty > C 01.00 - Own funds.Profit and loss',
      'gl_export 2026.csv.Amount EUR > dbo.Order (old).y',
    ]);
    expect((await read(sheet(['a', 'x', 't', 'Amount (EUR)']), { profile: 'notes: keep' })).edges).toEqual([
      'a.x > t.Amount (EUR)',
    ]);
  });
});

describe('slashes in the cell of a table', () => {
  test('are refused where a part is a table of the sheet, and split once the hint is followed', async () => {
    const file = caseOf('slash-list/map.csv');
    const { remarks } = await read(file);
    expect(remarks).toEqual([expect.stringMatching(/^2 REFUSED: cell A2.*"rej_no_id" is a table/)]);
    expect((await read(file, { profile: hintIn(remarks[0]) })).edges).toHaveLength(4);
  });

  test.each([
    ['a table of another tab', 'loans/Cards'],
    ['parts that start alike', 'dq_late/dq_missing'],
    ['several files', 'a.csv/b.csv'],
  ])('are refused for %s', async (_, text) => {
    const file = workbook([
      { name: 'One', rows: [HEAD, ['s', 'x', text, 'y']] },
      { name: 'Two', rows: [HEAD, ['cards', 'x', 't', 'y']] },
    ]);
    expect((await read(file)).remarks).toEqual([
      expect.stringMatching(/^2 REFUSED: cell C2.*tabs: \[\{ name: "One", separators/),
    ]);
  });

  test.each([
    'raw/orders',
    '/data/orders/2026',
    's3://lake/orders/new',
    'orders/day=1',
    'orders/2026.csv',
    '"orders/new"',
  ])('are a path in %s', async (text) => {
    expect((await read(sheet([text, 'x', 'orders', 'x']))).edges).toEqual([
      `${text.replaceAll('"', '')}.x > orders.x`,
    ]);
  });
});

describe('hints and profiles', () => {
  const file = caseOf('hint-garbles-other-tab/map.xlsx');

  test('an empty twin of a column is ignored', async () => {
    expect((await read(file)).edges).toEqual([
      'erp.bill.bill_no > fact_sale.sale_id',
      'erp.bill.total > fact_sale.amount',
      'erp.shop.shop_no > dim_shop.shop_id',
    ]);
  });

  test('a profile that overrides a heading says so', async () => {
    const { tabs } = await read(file, { profile: caseOf('hint-garbles-other-tab/profile.yaml').toString() });
    expect(tabs.map(({ warnings }) => warnings.filter((one) => one.includes('though')))).toEqual([
      [],
      [
        'the profile reads column C ("Source Column") as the source database, though its heading means the source column',
      ],
    ]);
    const fixed = await read(sheet(['a', 'x', 't', 'y']), {
      profile: 'columns: { targetTable: { value: u } }',
    });
    expect(fixed.tabs[0].warnings).toEqual([
      expect.stringContaining('column C ("Target table") is not read'),
    ]);
  });

  test.each([
    [
      'a blank target',
      'Source table,Source column,Target schema,Target table,Target column\na,x,s,t,y\nb,z,,,',
      ['a.x > s.t.y', 'b.z > s.t.y'],
    ],
    [
      'a blank table',
      'Source schema,Source table,Source column,Target table,Target column\ns,a,x,t,x\n,,y,t,y',
      ['s.a.x > t.x', 's.a.y > t.y'],
    ],
    [
      'a blank layer',
      'src_table,src_col,stg_schema,stg_table,stg_col,dwh_table,dwh_col\na,x,s,m,x,t,x\na,y,,,y,t,y',
      ['a.x > s.m.x', 'a.y > s.m.y', 's.m.x > t.x', 's.m.y > t.y'],
    ],
  ])('the hint for %s fills its schema down too', async (_, blanks, edges) => {
    const profile = hintIn((await read(blanks)).remarks[0]);
    expect((await read(blanks, { profile })).edges).toEqual(edges);
  });

  test('following a hint changes no other tab', async () => {
    const twins = workbook([
      {
        name: 'Old, "v1"'.replaceAll('"', '&quot;'),
        rows: [
          ['Source file', ...HEAD],
          ['f', 'a', 'x', 't', 'y'],
        ],
      },
      { name: 'New', rows: [HEAD.toReversed(), ['z', 'u', 'w', 'b']] },
    ]);
    const [problem] = (await read(twins)).tabs[0].problems;
    const profile = /as in (.*)$/.exec(problem)![1];
    expect((await read(twins, { profile })).edges).toEqual(['b.w > u.z', 'f.x > t.y']);
  });
});

describe('layers in one row', () => {
  test('under bands are hops, with no profile and with the saved one', async () => {
    const file = caseOf('layer-bands/map.csv');
    const { edges, profile } = await read(file);
    expect(edges).toEqual([
      'l_pupil.pid > s_pupil.pupil_id [rename]',
      'pupil.pid > l_pupil.pid',
      's_pupil.pupil_id > dim_pupil.pupil_id',
    ]);
    expect((await read(file, { profile: writeProfile(profile) })).edges).toEqual(edges);
  });

  test.each<[string, string | Buffer]>([
    [
      'from right to left, under merged bands',
      workbook([
        {
          rows: [
            ['Gold layer', '', '', 'Silver', '', '', 'Bronze'],
            ['Table', 'Field', 'Logic', 'Table', 'Field', 'Logic', 'File', 'Field'],
            ['g', 'c', 'sum', 'm', 'b', 'trim', 's', 'a'],
          ],
          merges: ['A1:C1', 'D1:F1', 'G1:H1'],
        },
      ]),
    ],
    [
      'between Source and Target',
      'Source,,Staging,,,Target,,\nTable,Column,Table,Column,Rule,Table,Column,Rule\ns,a,m,b,trim,g,c,sum',
    ],
    [
      'with the rules between them',
      'src_table;src_col;Rule;stg_table;stg_col;Rule;dwh_table;dwh_col\ns;a;trim;m;b;sum;g;c',
    ],
    [
      'with the rules after them',
      'raw_table,raw_field,silver_table,silver_field,Rule,target_table,target_field,Rule\ns,a,m,b,trim,g,c,sum',
    ],
  ])('are read %s', async (_, file) => {
    expect((await read(file)).edges).toEqual(['m.b > g.c [sum]', 's.a > m.b [trim]']);
  });

  test('whose order is unknown wait for a profile, which the hint gives', async () => {
    const file = 'Kondor,,Murex,\nTable,Column,Table,Column\ns,a,g,c';
    const { edges, tabs } = await read(file);
    expect([edges, tabs[0].problems]).toEqual([[], [expect.stringContaining('which way the data flows')]]);
    expect((await read(file, { profile: hintIn(tabs[0].problems[0]) })).edges).toEqual(['s.a > g.c']);
  });

  test('are not made of a lookup, or of bands that are off their columns', async () => {
    const lookup = await read('Source,,Lookup,,Target,\nTable,Column,Table,Column,Table,Column\ns,a,l,k,g,c');
    expect([lookup.edges, lookup.tabs[0].warnings]).toEqual([
      ['s.a > g.c'],
      [expect.stringContaining('further hops')],
    ]);
    expect((await read(',raw,,stg,,dwh\ntable,column,table,column,table,column\ns,a,m,b,g,c')).edges).toEqual(
      [],
    );
  });

  test('that share a name are not one table', async () => {
    const file = 'bronze,,silver,\ntable,column,table,column\nparty,nm,party,name';
    expect((await read(file)).remarks[1]).toMatch(/^3 REFUSED: cell C3.*two layers would be one/);
    expect((await read(file, { sourceNamespace: 'lake' })).edges).toEqual(['lake:party.nm > party.name']);
  });
});

describe('in a workbook', () => {
  test('only a lower-case _x starts an escape', async () => {
    expect((await read(caseOf('xlsx-details/upper.xlsx'))).edges).toEqual([
      'GL_X2024_BAL.AMT_X0041_EUR > REP.AMOUNT',
    ]);
    const file = workbook([{ rows: [HEAD, ['a_XFACE_b', 'caf_x00e9__x00C9_', 't', 'y_x005F_x0041_']] }]);
    expect((await read(file)).edges).toEqual(['a_XFACE_b.caféÉ > t.y_x0041_']);
  });

  test('a result that is only a placeholder is refused', async () => {
    expect((await read(caseOf('xlsx-details/formula.xlsx'))).remarks).toEqual(
      [2, 3].map((row) =>
        expect.stringMatching(`^${row} REFUSED: cell C${row} holds a formula.*save it again`),
      ),
    );
    const formula = { xml: '<c r="%" t="str"><f>Z1</f><v></v></c>' };
    const rows: TestCell[][] = [
      [...HEAD, 'State'],
      ['a', formula, 't', 'x'],
      ['a', 'y', 't', 'y', formula],
    ];
    const file = workbook([{ rows }], { calculatesOnLoad: true });
    expect((await read(file)).edges).toEqual(['a.y > t.y']);
    expect((await read(file, { profile: { skipWhen: { State: 'Gone' } } })).remarks[1]).toContain(
      '3 REFUSED: cell E3',
    );
  });

  test('a row that conditional formatting strikes through is skipped', async () => {
    const { edges, remarks } = await read(caseOf('xlsx-details/conditional.xlsx'));
    expect([edges, remarks]).toEqual([['NEW_SRC.A > REP.AMOUNT'], ['2 SKIPPED: it is struck through']]);
  });

  const rule = (range: string, formula: string, more = 'type="expression" dxfId="0"') =>
    `<conditionalFormatting sqref="${range}"><cfRule ${more}><formula>${formula}</formula></cfRule></conditionalFormatting>`;
  const acrossTabs = `<extLst><x14:conditionalFormatting><x14:cfRule type="expression"><xm:f>Log!$A3</xm:f>
    <x14:dxf><font><strike/></font></x14:dxf></x14:cfRule><xm:sqref>A3:D3</xm:sqref></x14:conditionalFormatting></extLst>`;
  test.each([
    ['over whole columns', rule('A:E', '$E1&lt;&gt;"in"'), 'SKIPPED TAKEN'],
    ['over several ranges', rule('A2:B3 C2:D3', '$E2="OUT"'), 'SKIPPED TAKEN'],
    ['on one cell', rule('A2:A9', '"old"', 'type="cellIs" operator="equal" dxfId="0"'), 'REFUSED TAKEN'],
    ['that needs calculating', rule('A2:D9', '$E2&lt;TODAY()'), 'REFUSED REFUSED'],
    ['that looks at another row', rule('A2:D9', '$E1="out"'), 'REFUSED REFUSED'],
    ['that looks at another tab', acrossTabs, 'TAKEN REFUSED'],
    ['on a column that is not read', rule('E2:E9', '$E2&lt;TODAY()'), 'TAKEN TAKEN'],
    ['that does not strike', rule('A2:D9', '$E2="out"', 'type="expression" dxfId="1"'), 'TAKEN TAKEN'],
  ])('a conditional format %s', async (_, after, outcomes) => {
    const file = workbook([
      {
        rows: [
          [...HEAD, 'Use'],
          ['old', 'x', 't', 'x', 'out'],
          ['b', 'x', 't', 'x', 'in'],
        ],
        after,
      },
    ]);
    expect((await read(file)).rows.map(({ outcome }) => outcome).join(' ')).toBe(outcomes);
    expect((await read(file, { profile: 'struckRows: take' })).edges).toHaveLength(2);
  });
});

describe('a bare name that is on record only outside the given namespace', () => {
  const nodes = [
    namedNode('DATASET', { namespace: 'sandbox', name: 'customers' }),
    namedNode('JOB', { namespace: 'airflow', name: 'nightly' }),
  ];
  const file = sheet(['customers', 'id', 't', 'id']);

  test('is refused, with the option for either meaning', async () => {
    expect((await read(file, { known: { nodes } })).remarks).toEqual([
      expect.stringMatching(
        /^2 REFUSED: "customers" is ambiguous.*--source-namespace sandbox.*--source-namespace dw/,
      ),
    ]);
    for (const [sourceNamespace, source] of [
      ['sandbox', 'sandbox:customers'],
      ['dw', 'customers'],
    ])
      expect((await read(file, { known: { nodes }, sourceNamespace })).edges).toEqual([
        `${source}.id > t.id`,
      ]);
  });

  test.each([
    ['a target', 'Source table,Target table\na,customers', '--target-namespace sandbox'],
    ['a job', 'Source table,Target table,Job\na,t,nightly', 'namespaces: { "nightly": "airflow" }'],
    ['an owned table', 'Table,Owner\ncustomers,Jo', 'namespaces: { "customers": "sandbox" }'],
  ])('is refused for %s too', async (_, other, option) => {
    expect((await read(other, { known: { nodes } })).remarks).toEqual([expect.stringContaining(option)]);
  });

  test('is settled alone by the hint, so that the other names stay where they are', async () => {
    const chain = sheet(['customers', 'id', 't', 'id'], ['t', 'id', 'u', 'id']);
    const profile = hintIn((await read(chain, { known: { nodes } })).remarks[0]);
    expect((await read(chain, { known: { nodes }, profile })).edges).toEqual([
      'sandbox:customers.id > t.id',
      't.id > u.id',
    ]);
  });

  test('is settled in a middle layer, which no option reaches', async () => {
    const layered = 'src_table,stg_table,dwh_table\na,customers,t';
    const [remark] = (await read(layered, { known: { nodes } })).remarks;
    expect(remark).not.toContain('--');
    expect((await read(layered, { known: { nodes }, profile: hintIn(remark) })).edges).toEqual([
      'a > sandbox:customers',
      'sandbox:customers > t',
    ]);
  });

  test('stays what its model already means, with a warning', async () => {
    const { edges, warnings } = await read(file, { known: { nodes, own: new Set([nodes[0].id]) } });
    expect([edges, warnings]).toEqual([
      ['sandbox:customers.id > t.id'],
      [expect.stringContaining('stays the one in sandbox')],
    ]);
  });
});

test('a line of signs between rows is skipped, and two Unicode forms of a name are one name', async () => {
  const row = ['Zürich', 'größe', 't', 'y'];
  const file = sheet(row, ['====='], row.map((text) => text.normalize('NFD')).with(3, 'z'), ['```']);
  const { edges, rows } = await read(file);
  expect(edges).toEqual(['Zürich.größe > t.y', 'Zürich.größe > t.z']);
  expect(rows.map(({ outcome }) => outcome)).toEqual(['TAKEN', 'SKIPPED', 'TAKEN', 'SKIPPED']);
});

test('a profile that splits at one mark neither hides another list nor cuts a path', async () => {
  const file = sheet(
    ['a; b', 'x', 't', 'x'],
    ['a/b', 'y', 't', 'y'],
    ['a', 'p, q', 't', 'z'],
    ['s3://lake/in', 'x', 't', 'w'],
  );
  const { remarks } = await read(file, { profile: { separators: [';'] } });
  expect(remarks.map(hintIn)).toEqual(['separators: [";","/"]', 'separators: [";",","]']);
  const { edges } = await read(file, { profile: { separators: [';', '/', ','] } });
  expect(edges).toEqual([
    'a.p > t.z',
    'a.q > t.z',
    'a.x > t.x',
    'a.y > t.y',
    'b.x > t.x',
    'b.y > t.y',
    's3://lake/in.x > t.w',
  ]);
});

describe('an export with names that look like notes', () => {
  const row = ['Dropped', 'Amount (EUR)', 'n/a - old', 'rate: fixed'];
  const about = [
    ['Model', 'm'],
    ['Holds', 'its whole history'],
    ['As known at', 'commit 1'],
  ];
  const asWorkbook = (mark: string[]) =>
    workbook([
      { name: 'Mappings', rows: [HEAD, row] },
      { name: 'About', rows: [...about, mark] },
    ]);
  const asCsv = (mark: string[]) =>
    csv(['Row type', ...HEAD, 'Valid from', ...mark], ['mappings', ...row, '']);

  test.each([
    ['a workbook', asWorkbook],
    ['a CSV file', asCsv],
  ])(
    'as %s keeps them if 0.1.0 wrote it, and is checked if they were typed into a later one',
    async (_, write) => {
      const { edges, remarks } = await read(write([]));
      expect(edges).toEqual(['Dropped.Amount (EUR) > n/a - old.rate: fixed']);
      expect(remarks[0]).toContain('"Amount (EUR)" is taken as a name');
      expect((await read(write([FORMAT_MARK]))).remarks[0]).toMatch(/^2 REFUSED: cell .2: "Dropped"/);
    },
  );
});
