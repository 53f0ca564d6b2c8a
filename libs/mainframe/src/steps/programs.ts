import type { AllocatedJob } from '../jcl/allocation.js';
import { holdsAlways } from '../jcl/conditions.js';
import type { Citation } from '../members/cards.js';
import { runIcetool } from '../sort/icetool.js';
import { runSort } from '../sort/sort-step.js';
import { Branches } from './branches.js';
import { runCobol } from './cobol-step.js';
import { runGener } from './copy.js';
import { runSqlScript } from './db2-sql.js';
import { runDb2Utility } from './db2-utility.js';
import { guessFromDisposition, noteLifecycle } from './disposition.js';
import { runDss } from './dss.js';
import type { Effect } from './effect.js';
import { runFtp } from './ftp.js';
import { runIdcams } from './idcams.js';
import { runIms } from './ims.js';
import { runLibraryCopy } from './library-copy.js';
import { candidatesFor } from './program-choice.js';
import { type Estate, type JobState, StepRun } from './step-run.js';
import { runTso } from './tso.js';

type Utility = (run: StepRun, parm: string) => void;

const named = (names: string, utility: Utility): [string, Utility][] =>
  names.split(/\s+/).map((name) => [name, utility]);

const UTILITIES = new Map<string, Utility>([
  ...named('IDCAMS', runIdcams),
  ...named('SORT DFSORT ICEMAN SYNCSORT IERRCO00 IGHRCO00 MFJSORT', runSort),
  ...named('ICETOOL SYNCTOOL', runIcetool),
  ...named('IEBGENER ICEGENER SYNCGENR', runGener),
  ...named('IEBCOPY', runLibraryCopy),
  ...named('ADRDSSU', runDss),
  ...named('IEFBR14', noteLifecycle),
  ...named('FTP', runFtp),
  ...named('DSNUTILB', runDb2Utility),
  ...named('DSNTEP2 DSNTEP4 DSNTIAD', (run, parm) => runSqlScript(run, parm, { unloads: false })),
  ...named('DSNTIAUL', (run, parm) => runSqlScript(run, parm, { unloads: true })),
  // Compilers, linkers and consoles work on code and on the system, not on data.
  ...named(
    `IGYCRCTL IKFCBL00 IBMZPLI IEL0AA CCNDRVR ASMA90 IEV90 IFOX00 IEWL IEWBLINK HEWL HEWLH096 LINKEDIT DSNHPC
     DFHECP1$ DFHEAP1$ DFHEPP1$ DFHEDP1$ DFHCSDUP SDSF ISFAFD`,
    () => undefined,
  ),
]);

/** The programs that run another. */
const HOSTS = new Map<string, typeof runTso>([
  ['IKJEFT01', runTso],
  ['IKJEFT1A', runTso],
  ['IKJEFT1B', runTso],
  ['DFSRRC00', runIms],
]);

export function effectsOf({ name, steps, loadLibraries, at: head }: AllocatedJob, estate: Estate): Effect[] {
  const job: JobState = { name, file: head.file, loadLibraries, temporaries: new Map(), formats: new Map() };
  const branches = new Branches();
  return steps.map((step, index) => {
    const run = new StepRun(step, job, estate);
    const { program, parm, cond, at } = step;
    // The first step has no return code to test.
    if (index > 0 && holdsAlways(cond)) {
      run.notes.find('never-run', `The COND of ${run.title} always bypasses it, so it gives no edge.`, at);
      return run.effect;
    }
    branches.enter(run, step.branches, index > 0 ? cond : undefined);
    const host = HOSTS.get(program ?? '');
    run.notes.gatherInto(run.effect.unfollowed, () => {
      if (program === null) guessFromDisposition(run);
      else if (host) host(run, parm, launch);
      else launch(run, program, parm, at);
    });
    if (run.effect.programs.length === 0 && program) run.effect.programs.push(program);
    run.end();
    return run.effect;
  });
}

/** The estate's own source comes first, as its library would in STEPLIB. */
function launch(run: StepRun, program: string, parm: string, at: Citation): void {
  // The faults of a program are noted when it is first analysed, whether or not this step turns out to run it.
  const candidates = run.notes.gatherInto([], () => candidatesFor(run, program));
  const utility = UTILITIES.get(program);
  if (program !== '') run.effect.programs.push(program);
  if (candidates.summaries.length > 0) runCobol(run, candidates);
  else if (utility) utility(run, parm);
  else {
    if (program === '') run.notes.problem('the step names no program', at);
    else if (!run.isUnresolved(program, at)) run.notes.missing('program', program, at);
    guessFromDisposition(run);
  }
}
