import { type DynamicModule, Module } from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { Ledger } from '#ledger';
import { Modeling } from '#modeling';
import { Calendar } from '#time';
import { graphqlModule, RESOLVERS } from './graphql/graphql.module.js';
import { validationPipe } from './graphql/validation.js';
import { HealthController } from './http/health.controller.js';
import type { Services } from './services.js';

@Module({})
export class AppModule {
  static over(services: Services): DynamicModule {
    const { ledger, settings } = services;
    return {
      module: AppModule,
      imports: [graphqlModule(services)],
      controllers: [HealthController],
      providers: [
        { provide: Ledger, useValue: ledger },
        { provide: Calendar, useValue: settings.calendar },
        { provide: Modeling, useValue: new Modeling(ledger, settings.calendar) },
        { provide: APP_PIPE, useValue: validationPipe },
        ...RESOLVERS,
      ],
    };
  }
}
