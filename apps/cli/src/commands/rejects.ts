import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { count, decodeFile } from '#model';
import { parseInstant } from '#time';
import type { Api } from '../api.js';
import { withApi } from '../connect.js';
import { unreadable } from '../files.js';
import { encodingOption, type EncodingOptions, storeCommand, type StoreOptions } from '../options.js';
import { printResult, styled, table } from '../output.js';
import { withLimit } from '../pages.js';

interface Reject {
  readonly id: string;
  readonly at: string;
  readonly route: string | null;
  readonly topic: string | null;
  readonly partition: number | null;
  readonly offset: string | null;
  readonly sender: string;
  readonly reason: string;
  readonly replayable: boolean;
}

interface Choice extends StoreOptions {
  readonly all?: boolean;
}

const PAGE = 100;
const FIELDS = 'id at transport route topic partition offset sender reason replayable';
const LIST = `query ($first: Int!, $after: String) {
  rejects(first: $first, after: $after) { total nextCursor items { ${FIELDS} } }
}`;
const SHOW = `query ($id: ID!) { reject(id: $id) { ${FIELDS} body } }`;
const REPLAY = `mutation ($ids: [ID!], $body: String) {
  replayRejects(ids: $ids, body: $body) { accepted refused { ${FIELDS} } }
}`;
const DISCARD = 'mutation ($ids: [ID!]) { discardRejects(ids: $ids) }';

export function addRejects(program: Command): void {
  const rejects = program.command('rejects').description('list, show, replay or discard what intake refused');
  withLimit(storeCommand(rejects, 'list', 'list rejects, the latest first', { isDefault: true })).action(
    list,
  );
  storeCommand(rejects, 'show <id>', 'show one reject with its body').action(show);
  storeCommand(rejects, 'replay [ids...]', 'send rejects through intake again')
    .option('--all', 'every reject')
    .option('--body <file>', 'a mended body for one reject, or - for standard input')
    .addOption(encodingOption('a body'))
    .action(replay);
  storeCommand(rejects, 'discard [ids...]', 'take rejects off the list')
    .option('--all', 'every reject')
    .action(discard);
}

function list(options: StoreOptions & { limit: number }): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const { items, total } = await latest(api, options.limit);
    const calendar = await api.calendar();
    const rowOf = (reject: Reject): string[] => [
      reject.id,
      calendar.minute(parseInstant(reject.at)),
      reject.sender,
      placeOf(reject),
      reasonOf(reject),
    ];
    printResult(options, { items, total }, () => [
      ...(items.length === 0 ? ['No rejects.'] : table(items.map(rowOf))),
      ...(total > items.length
        ? [styled('yellow', `There are ${count(total, 'reject')}; raise --limit.`)]
        : []),
    ]);
  });
}

async function latest(api: Api, limit: number): Promise<{ items: Reject[]; total: number }> {
  type Data = { rejects: { total: number; nextCursor: string | null; items: Reject[] } };
  const items: Reject[] = [];
  for (let after: string | null = null; ;) {
    const { rejects }: Data = await api.graphql<Data>(LIST, {
      first: Math.min(PAGE, limit - items.length),
      after,
    });
    items.push(...rejects.items);
    after = rejects.nextCursor;
    if (after === null || items.length >= limit) return { items, total: rejects.total };
  }
}

function show(id: string, options: StoreOptions): Promise<void> {
  return withApi(options, 'reads', async (api) => {
    const { reject } = await api.graphql<{ reject: Reject & { body: string | null } }>(SHOW, { id });
    const calendar = await api.calendar();
    printResult(options, reject, () => [
      ...table([
        ['refused', `${calendar.minute(parseInstant(reject.at))} ${calendar.zone}`],
        ['place', placeOf(reject)],
        ['sender', reject.sender],
        ['reason', reasonOf(reject)],
      ]),
      ...(reject.body === null ? [] : ['', ...reject.body.split(/\r?\n/)]),
    ]);
  });
}

async function replay(
  ids: string[],
  options: Choice & EncodingOptions & { body?: string },
  command: Command,
): Promise<void> {
  const chosen = choose(ids, options, command);
  if (options.body !== undefined && ids.length !== 1) command.error('error: --body needs exactly one id');
  const body = options.body === undefined ? null : await readBody(options.body, options);
  await withApi(options, 'reads', async (api) => {
    type Data = { replayRejects: { accepted: string[]; refused: Reject[] } };
    const { replayRejects: result } = await api.graphql<Data>(REPLAY, { ids: chosen, body });
    printResult(options, result, () => [
      ...table(result.refused.map((reject) => [reject.id, reasonOf(reject)])),
      `${count(result.accepted.length, 'reject')} accepted, ${result.refused.length} still refused.`,
    ]);
    if (result.refused.length > 0) process.exitCode = 1;
  });
}

function discard(ids: string[], options: Choice, command: Command): Promise<void> {
  const chosen = choose(ids, options, command);
  return withApi(options, 'reads', async (api) => {
    const { discardRejects: discarded } = await api.graphql<{ discardRejects: number }>(DISCARD, {
      ids: chosen,
    });
    printResult(options, { discarded }, () => [`${count(discarded, 'reject')} discarded.`]);
  });
}

/** Null stands for all, which has to be asked for: a script's empty list must not mean it. */
function choose(ids: string[], { all = false }: Choice, command: Command): string[] | null {
  if (all === ids.length > 0) command.error('error: give either ids or --all');
  return all ? null : ids;
}

async function readBody(path: string, { encoding }: EncodingOptions): Promise<string> {
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  return decodeFile(bytes, path, { encoding });
}

function placeOf({ route, topic, partition, offset }: Reject): string {
  return route ?? `${topic ?? ''}[${partition ?? ''}]@${offset ?? ''}`;
}

function reasonOf({ reason, replayable }: Reject): string {
  return (replayable ? '' : '[no body kept] ') + reason;
}
