import type { ApolloServerPlugin } from '@apollo/server';
import { unwrapResolverError } from '@apollo/server/errors';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { GraphQLModule, GraphQLSchemaBuilderModule, GraphQLSchemaFactory } from '@nestjs/graphql';
import type { Request, Response } from 'express';
import { GraphQLError, lexicographicSortSchema, printSchema, OperationTypeNode } from 'graphql';
import { fieldExtensionsEstimator, getComplexity, simpleEstimator } from 'graphql-query-complexity';
import type { Logger } from 'pino';
import type { Caller } from '#access';
import type { Ledger } from '#ledger';
import { VarveError } from '#model';
import { refusalOf } from '../http/respond.js';
import { logFor } from '../observe/requests.js';
import type { Services } from '../services.js';
import { ACCESS_RESOLVERS } from './access/index.js';
import { GOVERNANCE_RESOLVERS } from './governance/index.js';
import { AUDIT_RESOLVERS } from './audit/index.js';
import { INTEGRITY_RESOLVERS } from './integrity/index.js';
import { IMPACT_RESOLVERS } from './impact/index.js';
import { MONITORING_RESOLVERS } from './monitoring/index.js';
import { REVIEW_RESOLVERS } from './review/index.js';
import { SHEET_RESOLVERS } from './sheets/index.js';
import { authorize } from './allow.js';
import { ClaimResolver } from './claim.resolver.js';
import { CommitResolver } from './commit.resolver.js';
import { RequestContext } from './context.js';
import { documentStore } from './document-store.js';
import { EdgeResolver } from './edge.resolver.js';
import { UnseenEdgeResolver } from './unseen-edge.resolver.js';
import { DiagramResolver } from './diagram.resolver.js';
import { EstateResolver } from './estate.resolver.js';
import { EventResolver } from './event.resolver.js';
import { JourneyResolver } from './journey.resolver.js';
import { BlindSpotResolver } from './blind-spot.resolver.js';
import { GapResolver } from './gap.resolver.js';
import { LineageResolver } from './lineage.resolver.js';
import { ModelResolver } from './model.resolver.js';
import { NodeResolver } from './node.resolver.js';
import { checkShape, MAX_TOKENS } from './query-shape.js';
import { RUN_RESOLVERS } from './runs/index.js';
import { RejectResolver } from './reject.resolver.js';
import { TimelineResolver } from './timeline.resolver.js';

export const RESOLVERS = [
  DiagramResolver,
  EstateResolver,
  JourneyResolver,
  ...RUN_RESOLVERS,
  LineageResolver,
  GapResolver,
  BlindSpotResolver,
  EdgeResolver,
  UnseenEdgeResolver,
  TimelineResolver,
  NodeResolver,
  ClaimResolver,
  CommitResolver,
  EventResolver,
  ModelResolver,
  RejectResolver,
  ...ACCESS_RESOLVERS,
  ...GOVERNANCE_RESOLVERS,
  ...REVIEW_RESOLVERS,
  ...SHEET_RESOLVERS,
  ...IMPACT_RESOLVERS,
  ...INTEGRITY_RESOLVERS,
  ...MONITORING_RESOLVERS,
  ...AUDIT_RESOLVERS,
];

/** A field costs 1, and a walk 20. */
const MAX_COST = 2000;

const costLimit: ApolloServerPlugin = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation({ schema, document, request: { operationName, variables } }) {
        const estimators = [fieldExtensionsEstimator(), simpleEstimator()];
        let cost = 0;
        try {
          cost = getComplexity({ schema, query: document, operationName, variables, estimators });
        } catch (error) {
          // Execution reports a bad variable in its own words; anything else means that the query is too large.
          if (!(error instanceof GraphQLError && error.message.startsWith('Variable '))) cost = Infinity;
        }
        if (cost <= MAX_COST) return Promise.resolve();
        const extensions = { code: 'TOO_LARGE', http: { status: 400 } };
        return Promise.reject(
          new GraphQLError(`The query is past the limit of ${MAX_COST} fields.`, { extensions }),
        );
      },
    }),
};

const roleCheck: ApolloServerPlugin<RequestContext> = {
  requestDidStart: () =>
    Promise.resolve({
      didResolveOperation({ schema, document, operationName, contextValue }) {
        try {
          authorize(contextValue.principal, schema, document, operationName);
          return Promise.resolve();
        } catch (error) {
          if (!(error instanceof VarveError)) throw error;
          const extensions = { code: error.code, http: { status: 403 } };
          return Promise.reject(new GraphQLError(error.message, { extensions }));
        }
      },
    }),
};

/** A mutation reads its dates before it reads the store, whose zone another server may just have changed. */
const presentZone = (ledger: Ledger): ApolloServerPlugin => ({
  requestDidStart: () =>
    Promise.resolve({
      async didResolveOperation({ operation }) {
        if (operation?.operation !== OperationTypeNode.MUTATION) return;
        await ledger.latest().catch((error: unknown) => {
          if (!(error instanceof VarveError)) throw error;
          throw new GraphQLError(error.message, { extensions: { code: error.code, http: { status: 503 } } });
        });
      },
    }),
});

export function graphqlModule({ ledger, review, log }: Services): DynamicModule {
  // `formatError` is given the error alone, so each is first tied to its request.
  const logs = new WeakMap<object, Logger>();
  const requestIds: ApolloServerPlugin<{ response: Response }> = {
    requestDidStart: () =>
      Promise.resolve({
        didEncounterErrors({ errors, contextValue }) {
          const own = logFor(log, contextValue.response);
          for (const error of errors) logs.set(error, own);
          return Promise.resolve();
        },
      }),
  };
  return GraphQLModule.forRoot<ApolloDriverConfig>({
    driver: ApolloDriver,
    autoSchemaFile: true,
    // Nest's own page loads from a CDN; Varve serves a bundled one.
    graphiql: false,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    persistedQueries: false,
    documentStore: documentStore(),
    parseOptions: { maxLexicalTokens: MAX_TOKENS },
    plugins: [
      costLimit,
      roleCheck,
      presentZone(ledger),
      requestIds,
      ApolloServerPluginCacheControlDisabled(),
      // Apollo would report to its makers if it found one of their keys in the environment.
      ApolloServerPluginUsageReportingDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
    ],
    context: ({ req, res }: { req: Request; res: Response }) => {
      // No plugin can refuse a query before it is validated.
      checkShape(req.method === 'POST' ? (req.body as { query?: unknown } | null)?.query : req.query.query);
      return Object.assign(new RequestContext(res.locals.principal as Caller, ledger, review), {
        response: res,
      });
    },
    formatError(formatted, error) {
      const cause = unwrapResolverError(error);
      return cause instanceof GraphQLError
        ? formatted
        : { ...formatted, ...refusalOf(cause, logs.get(error as object) ?? log) };
    },
  });
}

export async function printGraphqlSchema(): Promise<string> {
  const app = await NestFactory.createApplicationContext(GraphQLSchemaBuilderModule, { logger: false });
  const schema = await app.get(GraphQLSchemaFactory).create(RESOLVERS);
  await app.close();
  return `${printSchema(lexicographicSortSchema(schema))}\n`;
}
