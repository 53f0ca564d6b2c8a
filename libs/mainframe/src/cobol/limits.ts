/** Every bound of the analysis. Passing one is reported, except where its comment says what happens instead. */
export const LIMITS = {
  /** Copybooks within copybooks. */
  copyDepth: 30,
  /** Tokens of one member with its copybooks. */
  tokens: 3_000_000,
  /** Statements, parentheses or queries within one another. */
  nesting: 400,
  /** Instructions of one run, with each paragraph counted once for each way that it is reached. */
  steps: 150_000,
  /** Units of work for one run: a few seconds. */
  work: 20_000_000,
  /** Units of work for spelling out one run's formulas. With more, they are a digest of its statements. */
  formulaWork: 1_000_000,
  /** Values that a switch is known to take. With more, it may hold anything. */
  constants: 32,
  /** Bytes of a switch. A longer item may hold anything. */
  constantBytes: 256,
  /** Elements of a table that are matched, one by one, with differently named bytes. Later ones are taken to be alike. */
  elements: 128,
  /** Instructions that one run follows to learn where its lookups lead. Later ones may lead anywhere, found or not. */
  lookupSteps: 3_000_000,
  /** Compiled members that are kept for the next caller. */
  cachedMembers: 100,
} as const;

export class OverBudget extends Error {}

export class Budget {
  constructor(private left: number) {}

  spend(units = 1): void {
    this.left -= units;
    if (this.left < 0) throw new OverBudget();
  }
}
