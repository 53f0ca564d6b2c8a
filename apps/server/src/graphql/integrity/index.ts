import type { Type } from '@nestjs/common';
import { ProofResolver } from './proof.resolver.js';

export const INTEGRITY_RESOLVERS: Type[] = [ProofResolver];
