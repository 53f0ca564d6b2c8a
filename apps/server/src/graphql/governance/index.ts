import type { Type } from '@nestjs/common';
import { AttestationResolver } from './attestation.resolver.js';
import { CoverageResolver } from './coverage.resolver.js';
import { AttestationType } from './coverage.types.js';
import { NodeGovernanceResolver } from './node-governance.resolver.js';
import { PartyResolver } from './party.resolver.js';
import { AppliedPolicyResolver, PolicyResolver } from './policy.resolver.js';
import { recordedBy } from './recorded-by.js';
import { TermResolver } from './term.resolver.js';
import {
  AppliedPolicyType,
  ControlType,
  OwnershipType,
  PolicyExceptionType,
  PolicyType,
  TermType,
} from './types.js';

export const GOVERNANCE_RESOLVERS: Type[] = [
  ...[NodeGovernanceResolver, PartyResolver, TermResolver, PolicyResolver, AppliedPolicyResolver],
  ...[CoverageResolver, AttestationResolver],
  ...[
    OwnershipType,
    TermType,
    PolicyType,
    AppliedPolicyType,
    PolicyExceptionType,
    ControlType,
    AttestationType,
  ].map(recordedBy),
];
