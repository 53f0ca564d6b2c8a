import type { Type } from '@nestjs/common';
import { ErasureResolver } from './erasure.resolver.js';
import { ProofResolver } from './proof.resolver.js';
import { RetentionResolver } from './retention.resolver.js';
import { SharedSettingsResolver } from './shared-settings.resolver.js';
import { VerifyResolver } from './verify.resolver.js';

export const INTEGRITY_RESOLVERS: Type[] = [
  ProofResolver,
  VerifyResolver,
  ErasureResolver,
  RetentionResolver,
  SharedSettingsResolver,
];
