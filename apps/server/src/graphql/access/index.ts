import type { Type } from '@nestjs/common';

export const ACCESS_RESOLVERS: Type[] = [];
