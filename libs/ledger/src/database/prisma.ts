import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { codeOf, messageOf, VarveError } from '#model';
import { PrismaClient } from '../generated/client.js';
import { isTransient, unavailable } from './outage.js';

export interface Lender {
  connect(): Promise<pg.PoolClient>;
  query(client: pg.PoolClient, query: pg.QueryConfig): Promise<pg.QueryResult>;
}

/** Prisma on connections that are lent to it. An outage comes out of it as UNAVAILABLE, as it does of plain SQL. */
export function prismaOver(lender: Lender, schema: string): PrismaClient {
  // The adapter insists on a pool. This one never connects, and has just the two methods that it calls replaced.
  const pool = Object.assign(new pg.Pool(), {
    connect: () => borrow(lender),
    async query(query: pg.QueryConfig) {
      const connection = await borrow(lender);
      return connection.query(query).finally(connection.release);
    },
  });
  return new PrismaClient({ adapter: new PrismaPg(pool, { schema }) }).$extends({
    query: {
      $allOperations: ({ args, query }) =>
        query(args).catch((error: unknown) => {
          if (codeOf(error) !== 'UNAVAILABLE') throw error;
          // Prisma keeps the code, and puts the call before the message.
          throw new VarveError('UNAVAILABLE', messageOf(error).trim().split('\n').at(-1) ?? '');
        }),
    },
  }) as unknown as PrismaClient;
}

interface Borrowed {
  readonly query: (query: pg.QueryConfig) => Promise<pg.QueryResult>;
  readonly release: () => void;
  readonly on: () => void;
  readonly removeListener: () => void;
}

async function borrow(lender: Lender): Promise<Borrowed> {
  const client = await lender.connect();
  let broken = false;
  return {
    query: (query) =>
      lender.query(client, query).catch((error: unknown) => {
        if (error instanceof pg.DatabaseError && !isTransient(error)) throw error;
        broken = true;
        throw unavailable(error);
      }),
    release: () => client.release(broken),
    // The lender listens for the connection's errors.
    on: () => undefined,
    removeListener: () => undefined,
  };
}
