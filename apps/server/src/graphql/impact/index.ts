import type { Type } from '@nestjs/common';

export const IMPACT_RESOLVERS: Type[] = [];
