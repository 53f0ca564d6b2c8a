import type { Type } from '@nestjs/common';
import { GrantResolver, MembershipResolver } from './given.resolver.js';
import { KeyResolver } from './key.resolver.js';
import { MeResolver } from './me.resolver.js';
import { PrincipalResolver } from './principal.resolver.js';
import { SignInResolver } from './sign-in.resolver.js';

export const ACCESS_RESOLVERS: Type[] = [
  MeResolver,
  PrincipalResolver,
  GrantResolver,
  MembershipResolver,
  KeyResolver,
  SignInResolver,
];
