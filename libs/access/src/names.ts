import { VarveError } from '#model';

/** Holds the administrator's role by its name, so a new store needs no commit to have one. */
export const ADMIN = 'admin';
/** Begins the name of someone whom a provider has given none that Varve can trust. */
export const OIDC_PREFIX = 'oidc:';
/** Begins the name under which a Kafka topic sends its messages. */
export const TOPIC_PREFIX = 'kafka:';

export const isTopicName = (name: string): boolean => /^kafka:[\w.-]{1,249}$/.test(name);

/** No capitals and no other alphabets, so that two names cannot look like one. A colon marks Varve's own. */
const NAME = /^[a-z0-9][a-z0-9._@+'-]{0,199}$/;

export const isOrdinaryName = (name: string): boolean =>
  NAME.test(name) && name !== 'varve' && name !== ADMIN;

export function checkName(name: string): void {
  if (name === ADMIN || isOrdinaryName(name)) return;
  const shown = JSON.stringify(name.slice(0, 200));
  throw new VarveError(
    'BAD_USER_INPUT',
    /^(varve$|local:|kafka:|oidc:)/.test(name)
      ? `The name ${shown} is of a kind that only Varve gives.`
      : `${shown} is no name for a principal: use up to 200 lower-case letters, digits and . _ @ + ' -`,
  );
}
