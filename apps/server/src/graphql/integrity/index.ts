import type { Type } from '@nestjs/common';

export const INTEGRITY_RESOLVERS: Type[] = [];
