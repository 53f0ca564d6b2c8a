/** Ends the benchmark on a wrong answer, so that a broken server cannot look fast. */
export function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}
