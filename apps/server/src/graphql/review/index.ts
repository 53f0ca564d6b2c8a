import type { Type } from '@nestjs/common';

export const REVIEW_RESOLVERS: Type[] = [];
