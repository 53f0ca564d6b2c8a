import { GraphQLError, GraphQLScalarType, Kind } from 'graphql';
import { messageOf, VarveError } from '#model';
import { FOREVER, formatInstant, type Instant } from '#time';

function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  throw new GraphQLError('An Instant is text, such as "2026-03-31" or "2026-03-31T17:00:00Z".');
}

/** An input stays text until its field is known, since a bare date is a different instant in each. */
export const InstantScalar = new GraphQLScalarType<string, string>({
  name: 'Instant',
  description: 'In: RFC 3339, or a bare date in the business time zone. Out: UTC with six fractional digits.',
  serialize: (value) => formatInstant(value as Instant),
  parseValue: asText,
  parseLiteral: (node) => asText(node.kind === Kind.STRING ? node.value : null),
});

export const JsonScalar = new GraphQLScalarType({ name: 'JSON', description: 'Any JSON value.' });

/** An open end is null in the API. */
export const endOf = (instant: Instant): Instant | null => (instant === FOREVER ? null : instant);

/** Reads an Instant argument, and names it if it is wrong. */
export function readInstant(argument: string, text: string, read: (text: string) => Instant): Instant;
export function readInstant(
  argument: string,
  text: string | null | undefined,
  read: (text: string) => Instant,
): Instant | null;
export function readInstant(
  argument: string,
  text: string | null | undefined,
  read: (text: string) => Instant,
): Instant | null {
  try {
    return text == null ? null : read(text);
  } catch (error) {
    throw new VarveError('BAD_USER_INPUT', `${argument}: ${messageOf(error)}`);
  }
}
