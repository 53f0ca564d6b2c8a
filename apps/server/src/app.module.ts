import { type DynamicModule, Module } from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { Credentials } from '#access';
import { Importer } from '#importing';
import { Rejects, Replay } from '#ingest';
import { Retention, Signer, TransparencyLog, Verifier } from '#integrity';
import { Ledger } from '#ledger';
import { Modeling } from '#modeling';
import { Courier, Monitor, SecretsKey } from '#monitoring';
import { Review } from '#review';
import { Calendar } from '#time';
import { graphqlModule, RESOLVERS } from './graphql/graphql.module.js';
import { validationPipe } from './graphql/validation.js';
import type { Services } from './services.js';

@Module({})
export class AppModule {
  static over(services: Services): DynamicModule {
    const { ledger, intake, rejects, review, log } = services;
    const replay = new Replay(rejects, intake, (error) => log.error({ err: error }, 'A replay failed'));
    const modeling = new Modeling(ledger, ledger.zones.present);
    return {
      module: AppModule,
      imports: [graphqlModule(services)],
      providers: [
        { provide: Ledger, useValue: ledger },
        { provide: Calendar, useValue: ledger.zones.present },
        { provide: Modeling, useValue: modeling },
        { provide: Importer, useValue: new Importer(ledger, modeling, review, ledger.zones.present) },
        { provide: Review, useValue: review },
        { provide: Rejects, useValue: rejects },
        { provide: Replay, useValue: replay },
        { provide: Credentials, useValue: services.credentials },
        { provide: Signer, useValue: services.signer },
        { provide: TransparencyLog, useValue: new TransparencyLog(ledger, services.signer) },
        { provide: Verifier, useValue: new Verifier(ledger, services.signer) },
        { provide: Retention, useValue: services.retention },
        { provide: Monitor, useValue: services.monitor },
        { provide: Courier, useValue: services.courier },
        { provide: SecretsKey, useValue: services.secretsKey },
        { provide: APP_PIPE, useValue: validationPipe },
        ...RESOLVERS,
      ],
    };
  }
}
