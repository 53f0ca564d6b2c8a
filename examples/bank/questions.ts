export const questions: readonly { readonly question: string; readonly command: string }[] = [
  {
    question:
      "What fed the first quarter's report, and who owned each part, as known when it was filed on 10 April?",
    command: 'upstream liquidity-coverage --as-of 2026-03-31 --known-at 2026-04-10',
  },
  {
    question: 'The same, as corrected in July: the price vendor had changed in February.',
    command: 'upstream liquidity-coverage --as-of 2026-03-31',
  },
  {
    question: 'Which mainframe field is behind one line of the report, before the schema change of 4 May?',
    command: 'upstream liquidity-coverage --field net-outflows --direct --as-of 2026-03-31',
  },
  {
    question: 'And after it?',
    command: 'upstream liquidity-coverage --field net-outflows --direct --as-of 2026-06-30',
  },
  {
    question: 'Where does the mainframe ledger go, through Spark and dbt?',
    command: 'downstream PROD.GL.MASTER',
  },
  { question: 'Which systems feed the report?', command: 'upstream liquidity-coverage --systems' },
  {
    question: 'Who owned the reconciliation in June, and how is it controlled?',
    command: 'show quarter-end-reconciliation --as-of 2026-06-01',
  },
  { question: 'How does personal data reach a report?', command: 'show large-depositors --field depositor' },
  {
    question: 'What did a term mean on 10 May, as known before the correction of August?',
    command: 'term hqla --as-of 2026-05-10 --known-at 2026-07-31',
  },
  {
    question: 'How much of the report is traced, owned, defined and attested?',
    command: 'coverage liquidity-coverage',
  },
  {
    question: 'What breaks, and who must be told, if a copybook field is renamed?',
    command: 'impact PROD.GL.BALANCES --field BAL-EUR --rename BALANCE',
  },
  { question: 'Which filings rested on a wrong picture?', command: 'filings' },
  {
    question: 'What has changed since the first quarter was filed, in the world and in the record?',
    command: 'diff liquidity-coverage --from 2026-03-31 --from-known-at 2026-04-10',
  },
  {
    question:
      "The vendor's prices failed a check in April. Which runs read them, and which filing is at risk?",
    command: 'fallout vendor/prices --as-of 2026-04-30',
  },
  { question: 'Why is a report late or wrong today?', command: 'why large-depositors' },
  {
    question: 'A haircut changed between two filings. How was the line calculated, before and after?',
    command: 'upstream liquidity-coverage --field liquid-assets --direct --as-of 2026-06-30',
  },
  { question: 'What waits for approval?', command: 'proposals' },
  { question: 'Who changed the model, who approved it, and why?', command: 'log' },
];
