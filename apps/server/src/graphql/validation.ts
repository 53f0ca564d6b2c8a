import { type ValidationError, ValidationPipe } from '@nestjs/common';
import { VarveError } from '#model';

function problemsIn(errors: readonly ValidationError[], prefix: string): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((message) => prefix + message),
    ...problemsIn(children, `${prefix}${property}.`),
  ]);
}

export const validationPipe = new ValidationPipe({
  exceptionFactory: (errors) => new VarveError('BAD_USER_INPUT', problemsIn(errors, '').join('; ')),
});
