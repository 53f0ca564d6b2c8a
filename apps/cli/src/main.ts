#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packagePath } from '#folder';
import { keepHeapSmall } from '#heap';
import { codeOf, messageOf } from '#model';
import { addAccess } from './commands/access.js';
import { addApply } from './commands/apply.js';
import { addBackupCommands } from './commands/backup.js';
import { addCoverageCommands } from './commands/coverage.js';
import { addGlossaryCommands } from './commands/glossary.js';
import { addPartyCommands } from './commands/parties.js';
import { addPolicyCommands } from './commands/policies.js';
import { addShow } from './commands/show.js';
import { addDiffCommands } from './commands/diff.js';
import { addFilingCommands } from './commands/filings.js';
import { addEvidence } from './commands/evidence.js';
import { addExport } from './commands/export.js';
import { addAlerts } from './commands/alerts.js';
import { addHealth } from './commands/health.js';
import { addHealthSettings } from './commands/health-settings.js';
import { addImpact } from './commands/impact.js';
import { addImport } from './commands/import.js';
import { addIncidentCommands } from './commands/incidents.js';
import { addIngest } from './commands/ingest.js';
import { addJourney } from './commands/journey.js';
import { addKeys } from './commands/keys.js';
import { addLedgerCommands } from './commands/ledger.js';
import { addLineage } from './commands/lineage.js';
import { addMigrate } from './commands/migrate.js';
import { addNodeCommands } from './commands/nodes.js';
import { addReview } from './commands/review.js';
import { addAccept } from './commands/accept.js';
import { addRetireUnseen } from './commands/retire-unseen.js';
import { addRuns } from './commands/runs.js';
import { addRejects } from './commands/rejects.js';
import { addScan } from './commands/scan.js';
import { addServe } from './commands/serve.js';
import { addStitch } from './commands/stitch.js';
import { addTimeZone } from './commands/time-zone.js';
import { addCheckpointCommands } from './commands/checkpoint.js';
import { addErase } from './commands/erase.js';
import { addRetentionCommands } from './commands/retention.js';
import { addVerify } from './commands/verify.js';
import { note } from './output.js';

// Read by graphql and Express when they load, which skip checks meant for development.
process.env.NODE_ENV ??= 'production';
keepHeapSmall();

const [REFUSED, WRONG_USAGE] = [1, 2];

const { version, description } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as Record<
  'version' | 'description',
  string
>;
const program = new Command('varve')
  .description(description)
  .version(version)
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();
for (const add of [
  addServe,
  addIngest,
  addApply,
  addImport,
  addScan,
  addReview,
  addExport,
  addStitch,
  addRetireUnseen,
  addAccept,
  addLineage,
  addImpact,
  addShow,
  addNodeCommands,
  addPartyCommands,
  addGlossaryCommands,
  addPolicyCommands,
  addCoverageCommands,
  addFilingCommands,
  addDiffCommands,
  addEvidence,
  addRuns,
  addHealth,
  addHealthSettings,
  addAlerts,
  addJourney,
  addIncidentCommands,
  addLedgerCommands,
  addVerify,
  addCheckpointCommands,
  addBackupCommands,
  addMigrate,
  addTimeZone,
  addErase,
  addRetentionCommands,
  addRejects,
  addAccess,
  addKeys,
])
  add(program);

// A reader such as `head` may leave early. The command still has a store to close.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  else {
    // An error with no code is a fault of Varve's, and its trace is what a report needs.
    note(
      ...(codeOf(error) === undefined && error instanceof Error
        ? (error.stack ?? '')
        : messageOf(error)
      ).split('\n'),
    );
    process.exitCode = REFUSED;
  }
}
