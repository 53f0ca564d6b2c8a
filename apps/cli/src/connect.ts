import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataFolder } from '#folder';
import { codeOf, VarveError } from '#model';
import { Api } from './api.js';
import type { StoreOptions } from './options.js';
import { note } from './output.js';

/** How long to wait for another command, or a server that is starting, to let go of the store. */
const LOCK_WAIT_MS = 60_000;

/**
 * Does the work against `--url`; else against the server that holds `--data`; else against a private server over
 * `--data`, for as long as the work takes. A key in `VARVE_API_KEY` says who is calling in all three cases.
 * Only a command that `writes` makes a store where there is none.
 */
export async function withApi<T>(
  { url, data }: StoreOptions,
  need: 'reads' | 'writes',
  work: (api: Api) => Promise<T>,
  { allowsOtherTimeZone = false } = {},
): Promise<T> {
  const folder = new DataFolder(data);
  const givenKey = process.env.VARVE_API_KEY?.trim() ?? null;
  // What a failed `$(varve keys create …)` leaves. The folder's key would make its user the administrator.
  if (givenKey === '')
    throw new VarveError('BAD_USER_INPUT', 'VARVE_API_KEY is empty. Give it a key, or unset it.');
  if (url) {
    const server = folder.server();
    // The folder's key goes only to the folder's own server.
    return work(
      server?.url === new URL(url).origin
        ? new Api(url, givenKey ?? folder.adminKey(), server.certificate)
        : new Api(url, givenKey),
    );
  }

  for (let waited = 0; ; waited += 200) {
    const server = folder.server();
    if (server) return work(new Api(server.url, givenKey ?? folder.adminKey(), server.certificate));
    const own = await openPrivately(folder, need, givenKey, allowsOtherTimeZone).catch((error: unknown) => {
      if (codeOf(error) !== 'STORE_LOCKED' || waited >= LOCK_WAIT_MS) throw error;
      if (waited === 1000) note(`Waiting for another process to finish with ${data}…`);
      return sleep(200, null);
    });
    if (!own) continue;
    try {
      return await work(own.api);
    } finally {
      await own.close();
    }
  }
}

async function openPrivately(
  folder: DataFolder,
  need: 'reads' | 'writes',
  givenKey: string | null,
  allowsOtherTimeZone: boolean,
): Promise<{ api: Api; close(): Promise<void> }> {
  // A new store would know no key, so none is made only to refuse the one that was given.
  if ((need === 'reads' || givenKey !== null) && !process.env.DATABASE_URL && folder.format() === null) {
    const otherwise = need === 'reads' ? 'load something first' : 'unset VARVE_API_KEY to begin a new store';
    throw new VarveError(
      'NOT_FOUND',
      `There is no store in ${folder.path}. Give --data or --url, or ${otherwise}.`,
    );
  }
  // Loaded only now: most of a command's start-up time would go on it.
  const { readSettings, startServer } = await import('#server');
  const key = givenKey ?? randomUUID();
  const server = await startServer({
    dataDir: folder.path,
    host: '127.0.0.1',
    ports: [0],
    access: { mode: 'private', key: givenKey === null ? key : null },
    settings: readSettings(process.env),
    allowsOtherTimeZone,
  });
  return { api: new Api(server.url, key), close: () => server.close() };
}
