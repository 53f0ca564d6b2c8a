import type { Type } from '@nestjs/common';

export const EVIDENCE_RESOLVERS: Type[] = [];
