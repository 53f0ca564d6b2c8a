import { Extensions } from '@nestjs/graphql';
import type { Role } from '#access';

/** Who may read the model and its history. */
export const READERS: readonly Role[] = ['VIEWER', 'MODELER', 'APPROVER'];

/** The roles that may call a query or mutation, besides the administrator. One that declares none is denied. */
export function Allow(...roles: readonly Role[]): MethodDecorator {
  return Extensions({ roles });
}
