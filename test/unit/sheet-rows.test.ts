import { readFileSync } from 'node:fs';
import { namedNode } from '#model';
import { writeProfile } from '#sheets';
import { read, workbook } from '../support/sheets.js';

const HEAD = 'Source table,Source column,Target table,Target column';
const sheet = (...rows: string[]) => [HEAD, ...rows].join('\n');

test('every row is taken, skipped or refused', async () => {
  const { rows, remarks, edges, lines } = await read(
    `Title\n${sheet('a,x,t,x', 'Derived,a+b,t,y', 'a,z,n/a,-', 'a,key,t,', 'b,,t,', ',x,t,x', 'TBD,x,t,x', 'a,x,t,x,stray')}`,
  );
  expect(rows.map(({ row }) => row)).toEqual([1, 3, 4, 5, 6, 7, 8, 9, 10]);
  expect(remarks).toEqual([
    '1 SKIPPED: it is above the header',
    '4 TAKEN: it names no source, so it gives no edge',
    '5 SKIPPED: it names no target',
    '6 TAKEN: it names no target field, so it links just the tables',
    expect.stringMatching(/^8 REFUSED: cell B8 names the field "x", but the row names no table.*fillDown/),
    expect.stringMatching(/^9 REFUSED: cell A9 says "TBD"/),
    expect.stringMatching(/^10 REFUSED: its cell E10 is past the last heading/),
  ]);
  expect(edges).toEqual(['a > t', 'a.x > t.x', 'b > t']);
  expect([lines['jobs[0].mappings[0]'], lines['jobs[1].inputs[1]']]).toEqual([[[0, 3]], [[0, 7]]]);
});

test('rows that link tables never link the source of one to the target of another, even in one job', async () => {
  const { edges, sections } = await read(
    'Source table,Target table,Job\na,t,nightly\nb,u,nightly\nc,v,\nd,,audit',
  );
  expect(edges).toEqual(['a > t', 'b > u', 'c > v', 'd > audit']);
  expect(sections.jobs.map(({ name }) => name)).toEqual(['nightly', 'nightly', 'load v', 'audit']);
});

test('a cell that may hold several names is refused until separators or quotes settle it', async () => {
  const file = sheet(
    'a,x / y,t,sum',
    'a;b,x;y,t,pair',
    'a;b,id,t,id',
    'N/A,,t,key',
    'a,"""net, of tax""",t,net',
    'a;b,x;y;z,t,odd',
  );
  expect((await read(file)).remarks[0]).toMatch(
    /^2 REFUSED: cell B2: "x \/ y" may be more than one name. Set separators: \["\/"\]/,
  );
  const { edges, remarks } = await read(file, { profile: { separators: ['/', ';'] } });
  expect(edges).toEqual([
    'a.id > t.id',
    'a.net, of tax > t.net',
    'a.x > t.pair',
    'a.x > t.sum',
    'a.y > t.sum',
    'b.id > t.id',
    'b.y > t.pair',
  ]);
  expect(remarks.at(-1)).toBe(
    '7 REFUSED: cell A7 names 2 tables and cell B7 3 fields, so they cannot be paired',
  );
});

test('databases and schemas are part of a name, so two tables of one name stay two', async () => {
  const file =
    'Source schema,Source table,Target database,Target schema,Target table\nCRM,Party,,core,party\nerp,party,bi,core,party';
  expect((await read(file, { profile: { nameCase: 'lower' } })).edges).toEqual([
    'crm.party > core.party',
    'erp.party > bi.core.party',
  ]);
});

describe('a profile', () => {
  test('fills down, skips by a column, and reads fields that name their tables', async () => {
    const profile = {
      fillDown: ['targetTable'],
      skipWhen: { Status: 'deleted' },
      qualifiedFields: true,
      separators: ['+'],
    };
    const { edges, remarks } = await read(
      'Source column,Target table,Target column,Status\ns.a.x + b.y,t,sum,\na.old,,old,Deleted\na.z,,z,',
      { profile },
    );
    expect(edges).toEqual(['a.z > t.z', 'b.y > t.sum', 's.a.x > t.sum']);
    expect(remarks).toEqual(['3 SKIPPED: its cell D3 says "Deleted"']);
  });

  test('takes a table from the tab or a cell, and columns by heading or letter', async () => {
    const file = workbook([
      { name: 'Orders', rows: [['feed'], ['Eins', 'Zwei'], ['x', 'y']] },
      { name: 'Items', rows: [['other'], [null], ['Zwei', 'Eins'], ['q', 'p']] },
      {
        name: 'Letters',
        rows: [
          ['1', '2'],
          ['m', 'n'],
        ],
      },
    ]);
    const profile = `
      columns: { sourceTable: { cell: A1 }, sourceField: Eins, targetTable: { from: tab }, targetField: zwei }
      tabs:
        - name: Letters
          headerRow: 1
          columns: { sourceTable: { value: fixed }, sourceField: { column: a }, targetField: { column: B } }`;
    const { edges, profile: effective } = await read(file, { profile });
    expect(edges).toEqual(['feed.x > Orders.y', 'fixed.m > Letters.n', 'other.p > Items.q']);
    expect((await read(file, { profile: writeProfile(effective) })).edges).toEqual(edges);
  });

  test('reads several hops in a row, and joins those around a stage that the row passes by', async () => {
    const file =
      'source_table,source_field,silver_table,silver_field,cleaning,gold_table,gold_field\ns,a,m,b,trim,g,c\ns,d,-,-,,g,e';
    expect((await read(file.replaceAll('silver', 'lookup'))).tabs[0].warnings).toEqual([
      expect.stringMatching(/C \("lookup_table"\).*stages/),
    ]);
    const stages = ['source', 'silver', 'gold'].map((name) => ({
      table: `${name}_table`,
      field: `${name}_field`,
      ...(name === 'silver' && { rule: 'cleaning' }),
    }));
    expect((await read(file, { profile: { stages } })).edges).toEqual([
      'm.b > g.c',
      's.a > m.b [trim]',
      's.d > g.e',
    ]);
  });

  test('can leave a known column unread', async () => {
    expect(
      (await read(`${HEAD},Rule\na,x,t,x,junk`, { profile: { columns: { rule: null } } })).edges,
    ).toEqual(['a.x > t.x']);
  });

  test.each([
    ['fillDwon: []', 'fillDwon is not a known key. Did you mean "fillDown"?'],
    ['columns: { sourceTabel: A }', 'Did you mean "sourceTable"?'],
    ['columns: { rule: { row: 1 } }', 'columns.rule must be a heading, or one of'],
    ['columns: [', 'at line 1'],
    ['tabs: [{ name: Gone }]', 'names a tab "Gone", and there is none'],
  ])('such as %s is refused', async (profile, message) => {
    await expect(read(sheet('a,x,t,x'), { profile })).rejects.toThrow(message);
  });
});

test.each<[string, string, string, object?]>([
  ['has no known header', 'a,b\n1,2', 'has headings that Varve knows'],
  ['has two columns for one role', `${HEAD},Source field\na,x,t,x,y`, 'could each be the source column'],
  ['names no tables', 'Source column,Target column\nx,y', 'set columns: { sourceTable: PLACE }'],
  ["lacks a profile's heading", sheet('a,x,t,x'), 'no heading "Logic"', { columns: { rule: 'Logic' } }],
  ['lists constraints', `Constraint name,${HEAD}\nfk1,a,x,t,x`, 'foreign keys'],
  [
    'points at ids throughout',
    sheet('o,customer_id,c,id', 'o,item_id,i,id', 'i,type_id,t,id'),
    'foreign keys',
  ],
])('a tab that %s is refused whole', async (_, file, message, profile = {}) => {
  const { tabs, edges, rows } = await read(file, { profile });
  expect(tabs[0].problems[0]).toContain(message);
  expect([edges, rows.at(-1)?.outcome]).toEqual([[], 'REFUSED']);
});

describe('a name', () => {
  const nodes = [
    ['crm', 'party'],
    ['erp', 'party'],
    ['lake', 'Events'],
  ].map(([namespace, name]) => namedNode('DATASET', { namespace, name }));
  const file = 'Source table,Target table\nparty,t\nEvents,t';

  test('is the node on record, and where several have it they are listed', async () => {
    const { edges, remarks } = await read(file, { targetNamespace: 'dw', known: { nodes, namespace: null } });
    expect(edges).toEqual(['lake:Events > t']);
    expect(remarks).toEqual([expect.stringMatching(/^2 REFUSED: "party" is ambiguous: it is in crm, erp/)]);
  });

  test('is settled by the option, by what the model meant before, or by an alias', async () => {
    const first = async (known: object) =>
      (await read(file, { targetNamespace: 'dw', known: { nodes, ...known } })).edges[0];
    expect(await first({ namespace: 'erp' })).toBe('erp:party > t');
    expect(await first({ own: new Set([nodes[1].id]) })).toBe('erp:party > t');
    expect(
      await first({ namespace: null, identities: new Map(nodes.slice(0, 2).map(({ id }) => [id, 'one'])) }),
    ).toBe('crm:party > t');
  });

  test('that is new needs a namespace, and one that differs in case only gets a warning', async () => {
    expect((await read(file, { known: { namespace: null } })).remarks[0]).toMatch(
      /"party" is new, and has no namespace/,
    );
    expect((await read('Source table,Target table\nevents,t', { known: { nodes } })).warnings).toEqual([
      'events (dw) and Events (lake) differ in letter case only, and are two nodes',
    ]);
  });

  test('on both sides is no self-edge unless the namespaces say so', async () => {
    expect((await read(sheet('a,x,a,x'))).remarks[0]).toMatch(
      /REFUSED: its source and its target come out as one/,
    );
    expect((await read(sheet('a,x,a,x'), { sourceNamespace: 'crm' })).edges).toEqual(['crm:a.x > a.x']);
  });
});

describe('an ownership list', () => {
  const kept = [
    { word: 'party', id: 'fin', names: ['Finance Control', 'fin@bank.example'] },
    { word: 'term', id: 'balance', names: ['Balance'] },
  ] as const;

  test('finds parties by id, name or address, and defines those that are new', async () => {
    const { sections, warnings } = await read(
      'Dataset,Data Owner,Data Steward\n"a; b",FINANCE  control,"Smith, Jo; Finance Controll"\na,fin@bank.example,',
      { known: { kept } },
    );
    const stewards = ['smith-jo', 'finance-controll'].map((party) => ({ party, role: 'steward' }));
    expect(sections.datasets).toEqual(
      ['a', 'b'].map((name) => ({ namespace: 'dw', name, owners: ['fin', ...stewards] })),
    );
    expect(sections.parties.map(({ name }) => name)).toEqual(['Smith, Jo', 'Finance Controll']);
    expect(warnings[1]).toContain('(did you mean "finance control"?)');
  });

  test('refuses a term that nothing defines, and a row that contradicts another, and keeps nothing of them', async () => {
    const { remarks, sections } = await read(
      'Table,Column,Type,Owner,Terms\nt,x,int,,Balance\nt,y,,Ghost,Balanse\nt,x,text,Ghost,',
      { known: { kept } },
    );
    expect(remarks).toEqual([
      '3 REFUSED: no term is named "Balanse" (did you mean "balance"?). Add it to a glossary',
      '4 REFUSED: it gives "t.x" the type "text", and row 2 gives it "int"',
    ]);
    expect(sections).toEqual({
      datasets: [{ namespace: 'dw', name: 't', fields: [{ name: 'x', type: 'int', terms: ['balance'] }] }],
    });
  });
});

test("a glossary's terms can use those further down, and keep the ids that they had", async () => {
  const { sections, remarks } = await read(
    'Name,Definition,Parent Term Name,Status,Synonyms\nClosing balance,At day end,Balance,Draft,EOD; Close\nBalance,An amount,,Approved,\nBare,,,,',
    { known: { ownTerms: [{ id: 'bal', name: 'balance' }] } },
  );
  expect(sections.terms).toEqual([
    {
      id: 'closing-balance',
      name: 'Closing balance',
      definition: 'At day end',
      parent: 'bal',
      status: 'draft',
      synonyms: ['EOD', 'Close'],
    },
    { id: 'bal', name: 'Balance', definition: 'An amount', status: 'approved' },
  ]);
  expect(remarks).toEqual(['4 REFUSED: cell B4 is blank, and the term "Bare" needs a definition']);
});

test('a job whose rows and dates multiply past the limit is refused', async () => {
  const rows = Array.from({ length: 1500 }, (_, n) => `a,x${n},t,x,${46100 + n}`);
  await expect(read([`${HEAD},Valid from`, ...rows].join('\n'))).rejects.toThrow(
    'times their different dates',
  );
});

// "Source To Target Mapping (STTM).xlsx" of github.com/niroshank/sttm-dimenisonal-dw-ssis-scd-tutorial.
(process.env.STTM_WORKBOOK ? test : test.skip)(
  'a public workbook with a tab for each table imports with a short profile',
  async () => {
    const profile = readFileSync('examples/sheets/tab-for-each-table.yaml', 'utf8');
    const { edges, rows } = await read(readFileSync(process.env.STTM_WORKBOOK!), { profile });
    expect(rows.filter(({ outcome }) => outcome === 'TAKEN')).toHaveLength(33);
    expect(edges).toHaveLength(27);
    expect(edges).toContain(
      'CustomerSegment.SegmentName > DimCustomer.Gender [Decode to Male/Female (1 = Male, 2 = Female)]',
    );
    expect(edges).toContain('Flat File.DateName > DimDate.DayOfWeek [Data conversion]');
    expect(edges).toContain('OrderDetail.Quantity > FactOrders.OrderQty');
  },
);

test.each([
  ['swaps the sides', sheet('a,x,t,x', 'Target table,Target column,Source table,Source column', 'u,y,b,y')],
  [
    'names another target',
    'Target table,t\nSource table,Source column,Target column\na,x,x\nTarget table,u\nb,y,y',
  ],
])('a second table in a tab that %s is refused', async (_, file) => {
  const { edges, remarks } = await read(file);
  expect(edges).toEqual(['a.x > t.x']);
  expect(remarks.at(-1)).toMatch(/REFUSED: row \d starts another table/);
});

describe('a remark makes no node', () => {
  test.each([
    ['Note: amounts are in euros', 'SKIPPED'],
    ['Customer section', 'SKIPPED'],
    ['Total,42', 'SKIPPED'],
    ['Prepared by:,,Jo Smith', 'SKIPPED'],
    [',,,Page 1 of 3', 'SKIPPED'],
    ['Approved by,Jo,Date,3 March', 'REFUSED'],
    ['a,y,This will be agreed with Finance,', 'REFUSED'],
    ['a,y,t,Not needed in the warehouse', 'REFUSED'],
  ])('such as %s', async (row, outcome) => {
    const profile = { fillDown: ['targetTable'] };
    const { rows, sections } = await read(sheet('a,x,t,x', row), { profile });
    expect(rows[1]).toMatchObject({ outcome, reason: expect.stringContaining('reads as a remark') });
    expect(sections).toEqual((await read(sheet('a,x,t,x'))).sections);
  });

  test('under an ownership list either', async () => {
    const { sections } = await read('Table,Owner\nt,Finance\nApproved by,Jo Smith');
    expect([sections.datasets.length, sections.parties.length]).toEqual([1, 1]);
  });

  test('but long names of reports and their lines do, and any text in quotes', async () => {
    const rows = [
      'Flat File,Approved by,Balance Sheet,Total',
      'a,x,"""Total""",Loans and advances to credit institutions',
    ];
    expect((await read(sheet(...rows))).edges).toEqual([
      'Flat File.Approved by > Balance Sheet.Total',
      'a.x > Total.Loans and advances to credit institutions',
    ]);
  });
});

test("SQL's quotes are no part of a name", async () => {
  const { edges, sections } = await read(
    `Source schema,${HEAD},Job\n,[dbo].[X],[P/L] + [a]]b],"dw"."T",\`net\`,[etl].[load]\n[dbo],X,items[0].id,dw."T",[Net (EUR)],`,
    { profile: { separators: ['+', '/'], nameCase: 'lower' } },
  );
  expect(edges).toEqual([
    'dbo.x.a]b > dw.T.net',
    'dbo.x.items[0].id > dw.T.net (eur)',
    'dbo.x.p/l > dw.T.net',
  ]);
  expect(sections.jobs[0].name).toBe('etl.load');
  for (const profile of [{}, { separators: [';'] }])
    expect((await read(sheet('[a; b],x,t,x'), { profile })).rows[0].outcome).toBe('REFUSED');
});

test('a rule that no pair of fields can carry goes into a description, or the row says that it is lost', async () => {
  const rows = [
    'Derived,,t,y,price * qty,Amount,',
    ',,t,,full reload,,',
    'b,,t,,active only,,',
    'a,key,t,,inner join,,2026-03-01',
    'a,z,n/a,,dropped,,',
  ];
  const file = (lines: string[]) => [`${HEAD},Rule,Target description,Valid from`, ...lines].join('\n');
  const { sections, remarks } = await read(file(rows));
  expect(sections.datasets.filter(({ id }) => !id)).toMatchObject([
    { name: 't', description: 'Rule: full reload' },
    { name: 't', fields: [{ name: 'y', description: 'Amount\nRule: price * qty' }] },
  ]);
  const described = ({ jobs }: typeof sections) => jobs.filter((job) => 'description' in job);
  expect(described(sections)).toMatchObject([
    { name: 'load t', description: 'Rule: b → t: active only', validTo: '2026-02-28' },
    { description: 'Rule: a.key → t: inner join\nRule: b → t: active only', validFrom: '2026-03-01' },
  ]);
  expect(described((await read(file(rows.toReversed()))).sections)).toEqual(described(sections));
  expect(remarks.filter((remark) => remark.includes('its rule goes into'))).toHaveLength(4);
  expect(remarks[4]).toBe('6 SKIPPED: it names no target, so its rule is not kept');
});

describe('a row that goes on from the one above', () => {
  test('adds to its rule, and shares its fate', async () => {
    const { edges, remarks } = await read(
      `${HEAD},Rule\na,x,t,x,case when x > 0\n,,,,then x\n,,,,end\nt,y,t,y,one\n,,,,two\n\n,,,,astray`,
    );
    expect(edges).toEqual(['a.x > t.x [case when x > 0\nthen x\nend]']);
    expect(remarks).toEqual([
      '3 TAKEN: it goes on with the text of row 2',
      '4 TAKEN: it goes on with the text of row 2',
      expect.stringMatching(/^5 REFUSED/),
      '6 REFUSED: it goes on with the text of row 5, which is refused',
      expect.stringMatching(/^8 REFUSED: it gives a rule, and names no source and no target/),
    ]);
  });

  test('with one more source is refused until fillDown says what its blank target means', async () => {
    const file = sheet('a,x,t,sum', 'b,y,,');
    const under = (fillDown?: string[]) => read(file, { profile: { fillDown } });
    expect((await under()).remarks[0]).toMatch(/^3 REFUSED: .*fillDown: \[targetTable, targetField\]/);
    expect((await under(['targetTable', 'targetField'])).edges).toEqual(['a.x > t.sum', 'b.y > t.sum']);
    expect((await under([])).remarks).toEqual(['3 SKIPPED: it names no target']);
  });
});

describe('a date above the header', () => {
  test.each(['Version,2,Effective date:,31/03/2026', 'Valid from: 31 March 2026'])(
    'holds for the rows that have none, as in %s',
    async (title) => {
      const file = `${title}\nSource table,Target table,Valid from\na,t,\nb,t,2026-05-01`;
      const { edges, tabs, profile } = await read(file);
      expect(edges).toEqual(['a > t from 2026-03-31', 'b > t from 2026-05-01']);
      expect(tabs[0].warnings).toEqual([]);
      expect((await read(file, { profile: writeProfile(profile) })).edges).toEqual(edges);
    },
  );

  test('gets a warning where no label says that it is the effective one', async () => {
    const { edges, tabs } = await read(`Version 1.2.10,Mappings as of 31-Mar-26\n${sheet('a,x,t,x')}`);
    expect(edges).toEqual(['a.x > t.x']);
    expect(tabs[0].warnings).toEqual([expect.stringMatching(/^cell B1, .* holds a date that is not read/)]);
  });
});

test('a header that is repeated in other letters is no mapping', async () => {
  expect((await read(sheet('a,x,t,x', HEAD.toUpperCase(), 'a,y,t,y'))).edges).toEqual([
    'a.x > t.x',
    'a.y > t.y',
  ]);
});

test('bands that are centred over their columns reverse no edge', async () => {
  const { edges, tabs } = await read(',Source,,Target\nTable,Column,Table,Column\na,x,t,y');
  expect(edges).toEqual([]);
  expect(tabs[0].problems[0]).toContain('its bands do not show the sides');
});

test.each([
  ['NA,NA,t,x,,,', 'may not be a name'],
  ['a,x,Not mapped,,,,', 'may not be a name'],
  ["a,'GBP',t,x,,,", 'may not be a name'],
  ['a,x,t,x,Deleted,,', 'skipWhen'],
  ['a,x,t,x,,26090,', 'is not a date'],
  ['a,x,t,x,,,31-Dec-99', '1999 or 9999'],
])('the row %s is refused and not guessed at', async (row, message) => {
  const { rows } = await read(`${HEAD},Status,Valid from,Valid to\n${row}`);
  expect(rows).toMatchObject([{ outcome: 'REFUSED', reason: expect.stringContaining(message) }]);
});

test('a schema that the table spells out is not doubled, and a long Julian date is read', async () => {
  const file = 'Source database,Source schema,Source table,Target table,Valid from\ndb,dbo,DBO.a,t,2026090';
  expect((await read(file)).edges).toEqual(['db.DBO.a > t from 2026-03-31']);
});
