import { parentPort } from 'node:worker_threads';
import * as parser from '@polyglot-sql/sdk';
import type { SqlWork } from '#openlineage';
import { infer } from './infer.js';

parentPort?.on('message', (work: SqlWork) => parentPort?.postMessage(infer(parser, work)));
parentPort?.postMessage('ready');
