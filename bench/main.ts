import { Command } from 'commander';
import { messageOf } from '#model';
import { type Plan, runBenchmark } from './benchmark.js';
import { Estate } from './estate.js';
import { rootsNeeded } from './measure-lineage.js';
import { measurePage, pageReport } from './measure-page.js';
import { stopSignal, wholeNumber } from './options.js';
import { report } from './report.js';
import { withTestbed } from './testbed.js';

interface Options extends Plan {
  readonly maxMinutes: number;
  readonly profile?: string;
  readonly json?: boolean;
  readonly page?: boolean;
}

const program = new Command('npm run bench --')
  .description('Measures intake and lineage on a generated estate. DATABASE_URL selects PostgreSQL.')
  .option('--seed <number>', 'picks the estate and the queries', wholeNumber(0, 2 ** 31), 1)
  .option('--jobs <count>', 'jobs in the estate', wholeNumber(1000, 1_000_000), 2000)
  .option('--runs <count>', 'runs of each job over the five years', wholeNumber(2, 1000), 5)
  .option('--seconds <count>', 'length of each measure of repeated runs', wholeNumber(1, 3600), 10)
  .option('--queries <count>', 'lineage queries of each kind', wholeNumber(1, 10_000), 50)
  .option('--long-runs <count>', 'runs of the job that gets late events', wholeNumber(500, 1_000_000), 10_000)
  .option('--max-minutes <count>', 'give up after this long', wholeNumber(1, 1440), 30)
  .option('--profile <dir>', "write the server's CPU profile there; it slows the server")
  .option('--page', "measure only the web app's lineage page, in Chromium")
  .option('--json', 'print the results as JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

const { maxMinutes, profile, json, page, ...plan } = program.opts<Options>();
const estate = new Estate(plan);
const [roots, needed] = [estate.roots().length, rootsNeeded(plan.queries)];
if (roots < needed)
  program.error(
    `The queries need ${needed} roots and the estate has ${roots}: raise --jobs or lower --queries.`,
  );

const signal = stopSignal(maxMinutes);
try {
  const options = { databaseUrl: process.env.DATABASE_URL, profileDir: profile, signal };
  if (page) {
    const figures = await withTestbed(options, (testbed) => measurePage(testbed, signal));
    console.log(json ? JSON.stringify(figures, null, 2) : pageReport(figures));
  } else {
    const results = await withTestbed(options, (testbed) => runBenchmark(testbed, estate, plan));
    console.log(json ? JSON.stringify(results, null, 2) : report(results));
  }
} catch (error) {
  console.error(messageOf(signal.aborted ? signal.reason : error));
  process.exitCode = 1;
}
