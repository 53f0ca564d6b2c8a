import { applyDecorators } from '@nestjs/common';
import { Matches } from 'class-validator';

/** For an ID that is the number of a commit, a claim or an event. */
export const IsNumberId = (): PropertyDecorator =>
  applyDecorators(Matches(/^\d{1,15}$/, { each: true, message: '$property must be a whole number' }));

export const numberOf = (id: string | null | undefined): number | null => (id == null ? null : Number(id));
