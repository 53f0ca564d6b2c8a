import type { Type } from '@nestjs/common';
import { KeyResolver } from './key.resolver.js';
import { MeResolver } from './me.resolver.js';
import { PrincipalResolver } from './principal.resolver.js';

export const ACCESS_RESOLVERS: Type[] = [MeResolver, PrincipalResolver, KeyResolver];
