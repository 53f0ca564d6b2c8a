import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { FolderLock } from '#folder';
import { scratchFolder } from '../support/store.js';

test('a folder has one holder at a time', () => {
  const folder = scratchFolder();
  const lock = FolderLock.take(folder);
  expect(() => FolderLock.take(folder)).toThrow(`in use by process ${process.pid}`);
  lock.release();
  FolderLock.take(folder).release();
  expect(readdirSync(folder)).toEqual(['lock.2']);
});

test('a lock is taken over when its process id now belongs to another process', () => {
  const folder = scratchFolder();
  writeFileSync(
    join(folder, 'lock.7'),
    JSON.stringify({ pid: process.pid, host: hostname(), started: 'long ago' }),
  );
  FolderLock.take(folder).release();
  expect(readdirSync(folder)).toEqual(['lock.8']);
});

test('a holder on another host keeps the lock until its heartbeat stops', () => {
  const folder = scratchFolder();
  const file = join(folder, 'lock.1');
  writeFileSync(file, JSON.stringify({ pid: 1, host: 'another-container', started: null }));
  expect(() => FolderLock.take(folder)).toThrow('on another-container');
  const aMinuteAgo = new Date(Date.now() - 60_000);
  utimesSync(file, aMinuteAgo, aMinuteAgo);
  FolderLock.take(folder).release();
});
