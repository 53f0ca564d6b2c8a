import { isTemporary } from '../jcl/allocation.js';
import { unfollowed, type Use } from './effect.js';
import type { StepRun } from './step-run.js';

/** Libraries, dumps, messages and work space, which hold no business data. */
const SYSTEM_DD = new RegExp(
  `^(${`STEPLIB JOBLIB STEPCAT JOBCAT SYSLIB SYSPROC SYSEXEC DBRMLIB SORTLIB PROCLIB ISP[A-Z]+ SYSUDUMP SYSABEND
    SYSMDUMP SYSABOUT SYSDBOUT CEE[A-Z]+ ABNL[A-Z]+ ABENDAID PLIDUMP SYSPRINT SYSOUT SYSTERM SYSTSPRT SYSTSIN SORTMSG
    TOOLMSG DFSMSG UTPRINT SORTWK.+ SYSTCPD NETRC IMS IMSACB[AB]? IMSLOGR IMSERR IMSMON IEFRDER2? DFS[A-Z0-9]+ RECON[123]`
    .split(/\s+/)
    .join('|')})$`,
);

/** The DD names that nothing has accounted for, and that may hold data. */
export function dataDds(run: StepRun): string[] {
  return run.unclaimed().filter((dd) => {
    const datasets = (run.dds.get(dd) ?? []).filter((one) => one.kind === 'dataset');
    const holdsCards = dd === 'SYSIN' && datasets.every(({ name }) => name.member !== undefined);
    const isWorkSpace = datasets.every(
      ({ name, disposition }) => /^&&\d/.test(name.base) && disposition !== 'PASS',
    );
    return !SYSTEM_DD.test(dd) && !holdsCards && !isWorkSpace;
  });
}

/** With no program to read, DISP is all there is: what exists is taken as read, and what is made as written. */
export function guessFromDisposition(run: StepRun): void {
  const { reads, writes, at } = run.effect;
  const [knownReads, knownWrites] = [[...reads], [...writes]];
  const [inputs, outputs]: [Use[], Use[]] = [[], []];
  const written: string[] = [];
  for (const dd of dataDds(run)) {
    const [first] = run.datasetsOn(dd);
    if (first?.status !== 'NEW' && first?.status !== 'MOD') {
      const uses = run.read(dd, { guessed: true });
      inputs.push(...uses);
      // DISP=SHR does not keep a program from writing, but a concatenation can only be read.
      if (uses.length === 1) run.effect.updatable.push(...uses);
    } else if (first.disposition !== 'DELETE') written.push(dd);
  }
  for (const dd of written) outputs.push(...run.write(dd, { guessed: true }));
  run.transfer(inputs, [...knownWrites, ...outputs], [unfollowed(at)], at);
  run.transfer(knownReads, outputs, [unfollowed(at)], at);
}

/** Making or deleting a dataset moves no data. */
export function noteLifecycle(run: StepRun): void {
  for (const dd of run.dds.keys()) {
    for (const { name, status, disposition } of run.datasetsOn(dd)) {
      if (isTemporary(name)) continue;
      if (disposition === 'DELETE') run.effect.deletes.push(name.base);
      else if (status === 'NEW' || status === 'MOD') run.effect.defines.push(name.base);
    }
  }
}
