import { parentPort } from 'node:worker_threads';
import * as parser from '@polyglot-sql/sdk';
import type { SqlWork } from '#openlineage';
import { formulasIn, type FormulaWork } from './calculation/formulas.js';
import { dialectOf, infer } from './infer.js';

parentPort?.on('message', (work: SqlWork | FormulaWork) =>
  parentPort?.postMessage(
    'masked' in work ? formulasIn(parser, work.masked, dialectOf(parser, work.dialect)) : infer(parser, work),
  ),
);
parentPort?.postMessage('ready');
