import type { Type } from '@nestjs/common';
import { AffectedFieldResolver, AffectedResolver, ImpactResolver } from './impact.resolver.js';

export const IMPACT_RESOLVERS: Type[] = [ImpactResolver, AffectedResolver, AffectedFieldResolver];
