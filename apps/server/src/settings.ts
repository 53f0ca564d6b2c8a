import { z } from 'zod';
import { type OidcSettings, readOidcSettings } from '#access';
import { messageOf, VarveError } from '#model';
import { Calendar } from '#time';
import { type KafkaSettings, readKafkaSettings } from './kafka/settings.js';

export interface Settings {
  readonly databaseUrl: string | undefined;
  /** What the store's zone must be, and what a store that has none is given. */
  readonly timeZone: string | undefined;
  readonly maxBodyBytes: number;
  readonly logLevel: string;
  /** The origin by which browsers reach the server. */
  readonly publicUrl: string | undefined;
  readonly signingKeyFile: string | undefined;
  readonly secretsKeyFile: string | undefined;
  readonly kafka: KafkaSettings | null;
  readonly oidc: OidcSettings | null;
}

const environment = z.object({
  DATABASE_URL: z
    .string()
    .regex(/^postgres(ql)?:\/\//, { error: 'must start with postgres:// or postgresql://' })
    .optional(),
  VARVE_TIME_ZONE: z
    .string()
    .transform((zone, context) => {
      try {
        return new Calendar(zone).zone;
      } catch (error) {
        context.addIssue(messageOf(error));
        return z.NEVER;
      }
    })
    .optional(),
  VARVE_MAX_BODY_MB: z.coerce
    .number({ error: 'must be a number of megabytes' })
    .positive({ error: 'must be above 0' })
    .max(256, { error: 'must be 256 at most' })
    .default(32),
  VARVE_SIGNING_KEY_FILE: z.string().optional(),
  VARVE_SECRETS_KEY_FILE: z.string().optional(),
  VARVE_PUBLIC_URL: z
    .string()
    .refine((url) => /^https?:\/\/[^/?#@\\]+\/?$/i.test(url) && URL.canParse(url), {
      error: 'must be an address with no path, such as https://varve.bank.example',
    })
    .transform((url) => new URL(url).origin)
    .optional(),
  VARVE_LOG_LEVEL: z
    .enum(['silent', 'error', 'warn', 'info', 'debug'], {
      error: 'must be silent, error, warn, info or debug',
    })
    .default('info'),
});

/**
 * Reads the settings once, and names every one that is wrong. An empty variable counts as unset. Kafka's are read
 * only on request, so that no demo or passing command takes a server's messages.
 */
export function readSettings(variables: NodeJS.ProcessEnv, { withKafka = false } = {}): Settings {
  const result = environment.safeParse(
    Object.fromEntries(Object.entries(variables).filter(([, value]) => value)),
  );
  const problems = result.error?.issues.map(({ path, message }) => `${path.join()}: ${message}`) ?? [];
  const kafka = withKafka ? readKafkaSettings(variables, problems) : null;
  const oidc = readOidcSettings(variables, problems);
  if (!result.success || problems.length > 0) throw new VarveError('BAD_USER_INPUT', problems.join('\n'));
  const { DATABASE_URL, VARVE_TIME_ZONE, VARVE_MAX_BODY_MB, VARVE_LOG_LEVEL } = result.data;
  return {
    databaseUrl: DATABASE_URL,
    timeZone: VARVE_TIME_ZONE,
    maxBodyBytes: Math.floor(VARVE_MAX_BODY_MB * 2 ** 20),
    logLevel: VARVE_LOG_LEVEL,
    publicUrl: result.data.VARVE_PUBLIC_URL,
    signingKeyFile: result.data.VARVE_SIGNING_KEY_FILE,
    secretsKeyFile: result.data.VARVE_SECRETS_KEY_FILE,
    kafka,
    oidc,
  };
}
