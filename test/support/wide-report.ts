export const SCRIPTS = {
  greek: 'Καταθέσεις πελατών',
  cyrillic: 'Остатки по счетам',
  chinese: '流动性覆盖率报告',
  japanese: '預金残高のデータ',
  korean: '고객 예금 잔액',
  arabic: 'تقرير السيولة',
  hebrew: 'דוח נזילות',
};
export const FORMULAS = ['=SUM(A1:A9)', '+49 30 1234', '-2+3', '@SUM(1)', '<b>bold</b> & </t>', '_x0041_'];
export const LONG_NAME = `${'very_long_name_'.repeat(30)}${'W'.repeat(300)}END`;
const ODD = ['تقرير 2026 (نهائي) Q1', 'חשבון 12 (ישן)', 'bell\u0007 turn\u202Eed 𓀀', LONG_NAME, '__proto__'];

/** A model of a report with 300 sources in 12 systems, some with awkward names. */
export function wideReport(namespace: string, party: string) {
  const awkward = [...Object.values(SCRIPTS), ...FORMULAS, ...ODD];
  const systems = [...Object.values(SCRIPTS), '__proto__', 'Cards', 'Loans', 'Treasury', 'Payments'];
  const sources = Array.from({ length: 300 }, (_, index) => ({
    id: `s${index}`,
    namespace,
    name: awkward[index] ?? `feed_${String(index).padStart(3, '0')}`,
    system: systems[index % 12],
    type: 'table',
    origin: index % 50 !== 3,
    owners: index % 70 === 5 ? [] : [party],
    description: index === 0 ? `${'A long description. '.repeat(150)}The end.` : undefined,
  }));
  const stages = Array.from({ length: 30 }, (_, index) => ({
    id: `t${index}`,
    namespace,
    name: `staging.part_${index}`,
    system: 'Warehouse',
    owners: [party],
  }));
  const job = (name: string, inputs: string[], output: string, rest = {}) => ({
    namespace,
    name,
    inputs,
    outputs: [output],
    owners: [party],
    ...rest,
  });
  const inputsOf = (stage: number) =>
    sources
      .filter((_, index) => (index < 60 ? Math.floor(index / 10) : 6 + (index % 24)) === stage)
      .map(({ id }) => id);
  const report = { namespace, name: `${SCRIPTS.chinese} ${SCRIPTS.greek} "Q1"/2026` };
  const model = {
    parties: [{ id: party, name: '=Казначейство 财务部' }],
    datasets: [
      ...sources,
      ...stages,
      {
        id: 'report',
        ...report,
        type: 'report',
        system: 'Reporting',
        owners: [party],
        fields: [{ name: '=total' }, { name: SCRIPTS.arabic }],
      },
    ],
    jobs: [
      ...stages.map(({ id }, index) => job(`load_${index}`, inputsOf(index), id)),
      job(
        '@assemble',
        stages.map(({ id }) => id),
        'report',
        { type: 'manual-process' },
      ),
      job('tidy', ['t0'], 't0'),
      job('feed back', ['t1'], 's10'),
      job('second writer', ['s1', 't1'], 't0'),
    ],
  };
  return { report, model };
}
