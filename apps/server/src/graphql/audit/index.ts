import type { Type } from '@nestjs/common';
import { recordedBy } from '../governance/recorded-by.js';
import { DiffResolver } from './diff.resolver.js';
import { FilingResolver, RestatementResolver } from './filing.resolver.js';
import { FilingType, ResolutionType } from './types.js';

export const AUDIT_RESOLVERS: Type[] = [
  FilingResolver,
  RestatementResolver,
  DiffResolver,
  ...[FilingType, ResolutionType].map(recordedBy),
];
