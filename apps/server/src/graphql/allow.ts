import { Extensions } from '@nestjs/graphql';
import {
  type DocumentNode,
  type GraphQLSchema,
  separateOperations,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { type Caller, READING_ROLES, requireRole, type Role } from '#access';
import { VarveError } from '#model';

/** Who may read the model and its history. */
export const READERS: readonly Role[] = READING_ROLES;

const SIGNED_IN = 'signed in';

/** The roles that may call a query or mutation, besides the administrator. One that declares none is denied. */
export function Allow(...roles: readonly Role[]): MethodDecorator {
  return Extensions({ roles });
}

/** For whoever has a valid credential, even with no role. */
export function AllowSignedIn(): MethodDecorator {
  return Extensions({ roles: SIGNED_IN });
}

/** Refuses an operation whole, before any of it runs, if one of its fields is not for the caller. */
export function authorize(
  caller: Caller,
  schema: GraphQLSchema,
  document: DocumentNode,
  name: string | null,
): void {
  const roots: unknown[] = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
  const types = new TypeInfo(schema);
  const check = (): void => {
    const field = types.getFieldDef();
    if (!field || field.name === '__typename') return;
    const isIntrospection = field.name.startsWith('__');
    const roles = isIntrospection
      ? READERS
      : (field.extensions.roles as Role[] | typeof SIGNED_IN | undefined);
    if (roles === undefined && roots.includes(types.getParentType()))
      throw new VarveError('FORBIDDEN', `${field.name} declares no roles, so nobody may call it.`);
    if (roles !== undefined && roles !== SIGNED_IN) requireRole(caller, roles, field.name);
  };
  visit(separateOperations(document)[name ?? ''] ?? document, visitWithTypeInfo(types, { Field: check }));
}
