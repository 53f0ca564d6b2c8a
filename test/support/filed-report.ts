import { signIn } from './access.js';
import type { Client } from './client.js';
import { freshEstate } from './estate.js';

const FILE = `mutation ($of: NodeRef!, $filedAt: Instant) {
  recordFiling(of: $of, periodFrom: "2026-01-01", periodTo: "2026-03-31", producedAt: "2026-04-08", filedAt: $filedAt, reference: "=R-17") { id }
}`;

/** A governed report that a manual step makes from `staged`, which feed A fills until `correct` says that B did. */
export async function filedReport(varve: Client) {
  const estate = freshEstate(varve);
  const { id, parties, term, policy, dataset, job, ref, run, apply } = estate;
  const control = {
    performer: id('Risk'),
    frequency: 'quarterly',
    description: 'A second person agrees the totals.',
  };
  await apply('report', {
    parties: parties('Risk', 'Ledger'),
    terms: [term('Balance')],
    policies: [policy('Confidential', { propagates: 'downstream' })],
    datasets: [
      dataset('report', {
        type: 'report',
        owners: [id('Risk')],
        fields: [{ name: 'total' }, { name: 'note' }],
      }),
      dataset('A', {
        origin: true,
        system: 'Vendor',
        owners: [id('Ledger')],
        policies: [id('Confidential')],
        fields: [{ name: 'bal', terms: [id('Balance')] }],
      }),
    ],
    jobs: [job('sign-off', ['staged.amount > report.total'], { type: 'manual-process', control })],
  });
  const feed = (from: string) => ({ jobs: [job('fetch', [`${from}.bal > staged.amount`])] });
  await apply('feed', feed('A'));
  await varve.send(
    run({ job: 'adjust', at: '2026-01-10', inputs: ['old-rates'], outputs: ['staged'] }),
    run({ job: 'adjust', at: '2026-02-10', inputs: ['rates'], outputs: ['staged'] }),
    run({ job: 'trial', at: '2026-03-01', type: 'START', inputs: ['draft'], outputs: ['staged'] }),
  );
  const owner = await signIn(varve, id('ann'), { roles: ['VIEWER'], parties: [id('Risk')] });
  const file = async (filedAt?: string) =>
    Number((await owner.graphql(FILE, { of: ref('report'), filedAt })).recordFiling.id);
  const propose = async () => {
    const modeler = await signIn(varve, id('bob'), { roles: ['MODELER'] });
    const model = {
      model: id('feed'),
      validFrom: '2026-01-01',
      reason: 'B was the vendor all along',
      ...feed('B'),
    };
    return (await modeler.submit(model, { correct: true })).proposal;
  };
  const correct = async () => {
    const approver = await signIn(varve, id('cyd'), { roles: ['APPROVER'] });
    return Number((await approver.approve(await propose())).number);
  };
  return { ...estate, owner, file, filing: await file(), propose, correct };
}
