import type { Type } from '@nestjs/common';

export const GOVERNANCE_RESOLVERS: Type[] = [];
