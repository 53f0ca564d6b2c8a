import type { Name } from '#model';

/** Flink's in-memory catalog, the temporary schemas of Spark and PostgreSQL, and SQL Server's temporary tables. */
const SESSION_SCOPE = /^[`"]?(default_catalog|global_temp)[`"]?\.|(^|\.)(pg_temp(_\d+)?\.|#)/i;
const BROKER = /^(kafka|pulsar|kinesis|pubsub)(:|$)/i;

/**
 * Whether a symlink gives a name that means something only within its own job, so that another job may use it for
 * anything else. A broker has no tables, so a table that is said to be in one was declared by the job itself.
 */
export function isLocalToJob({ namespace, name, type }: Name & { readonly type?: string | null }): boolean {
  return SESSION_SCOPE.test(name) || (type?.toUpperCase() === 'TABLE' && BROKER.test(namespace));
}
