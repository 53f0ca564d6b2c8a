import { type AfterLoading, loadDump, type Outline, type StoreLocation } from '#ledger';
import { readBackup, requireKnownFormat } from './read.js';

/** Commits only once the file has proved whole. */
export async function restoreBackup(
  location: StoreLocation,
  name: string,
  bytes: AsyncIterable<Buffer>,
  afterLoading?: AfterLoading,
): Promise<Outline> {
  const dump = await readBackup(name, bytes);
  requireKnownFormat(name, dump.outline);
  await loadDump(location, dump, afterLoading);
  return dump.outline;
}
