import type { Logger } from 'pino';
import type { Credentials, Gate, Sessions } from '#access';
import type { Intake, Rejects } from '#ingest';
import type { Retention, Signer } from '#integrity';
import type { Ledger } from '#ledger';
import type { Courier, Monitor, SecretsKey } from '#monitoring';
import type { Review } from '#review';
import type { Metrics } from './observe/metrics.js';
import type { Settings } from './settings.js';

/** What one running server is made of. */
export interface Services {
  readonly ledger: Ledger;
  readonly intake: Intake;
  readonly rejects: Rejects;
  readonly review: Review;
  readonly retention: Retention;
  readonly monitor: Monitor;
  readonly courier: Courier;
  readonly secretsKey: SecretsKey;
  readonly signer: Signer;
  readonly credentials: Credentials;
  readonly gate: Gate;
  /** With no credentials the gate keeps foreign pages out, so even the open routes stand behind it. */
  readonly guardsEverything: boolean;
  /** Null where the server asks for no key. */
  readonly sessions: Sessions | null;
  /** It listens on loopback alone. */
  readonly isLocal: boolean;
  readonly settings: Settings;
  readonly log: Logger;
  readonly metrics: Metrics;
}
