import type { Sql } from '#ledger';
import type { View } from '#lineage';
import type { AlertTarget } from '#model';
import type { Calendar } from '#time';
import type { Failure } from './failure.js';
import type { HttpLine } from './http-line.js';
import type { Secrets } from './secrets-key.js';

/** One server's turn at one target. It holds a lease, and no lock or connection of the database. */
export interface Spell {
  readonly sql: Sql;
  readonly view: View;
  readonly calendar: Calendar;
  readonly publicUrl: string | undefined;
  readonly name: string;
  readonly target: AlertTarget;
  readonly secrets: Secrets;
  readonly http: HttpLine;
  /** Ends a message that is in flight. */
  readonly cutOff: AbortSignal;
  /** False once the server stops, or the target has changed or gone to another server. */
  mayFinish(): boolean;
  /** False too once the turn has lasted so long that its view is old. */
  mayGoOn(): boolean;
}

export interface Outcome {
  readonly delivered: boolean;
  /** Why the whole target is to wait. */
  readonly failure: Failure | null;
  readonly longestPause?: number;
  /** Why a message was listed as failed. */
  readonly refusal?: string | null;
  readonly more: boolean;
}
