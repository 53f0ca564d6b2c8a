import { type Estate, feedOf, HISTORY, outputOf } from './estate.js';
import { range } from './random.js';

const COUNTS = { teams: 50, terms: 200, policies: 10 };
/** A large estate is split among files, as it would be among teams, and to stay under the body limit. */
const JOBS_A_FILE = 1000;

/** A catalogue, then files that give every dataset one owner, one term and one policy. */
export function* modelFiles({ size: { jobs } }: Estate): Generator<string, void> {
  yield modelFile('catalogue', {
    parties: range(COUNTS.teams).map((n) => ({ id: `team-${n}`, kind: 'team', name: `Team ${n}` })),
    terms: range(COUNTS.terms).map((n) => ({
      id: `term-${n}`,
      name: `Term ${n}`,
      definition: `Measure ${n}.`,
    })),
    policies: range(COUNTS.policies).map((n) => ({ id: `policy-${n}`, name: `Policy ${n}` })),
  });
  for (let first = 0; first < jobs; first += JOBS_A_FILE) {
    const datasets = range(Math.min(JOBS_A_FILE, jobs - first)).flatMap((index) => datasetsOf(first + index));
    yield modelFile(`datasets-${first}`, { datasets });
  }
}

function datasetsOf(job: number): object[] {
  const governance = {
    owners: [`team-${job % COUNTS.teams}`],
    terms: [`term-${job % COUNTS.terms}`],
    policies: [`policy-${job % COUNTS.policies}`],
  };
  return [
    { ...feedOf(job), ...governance, origin: true },
    { ...outputOf(job), ...governance },
  ];
}

function modelFile(name: string, content: object): string {
  return JSON.stringify({
    model: `bench/${name}`,
    validFrom: new Date(HISTORY.from).toISOString(),
    ...content,
  });
}
