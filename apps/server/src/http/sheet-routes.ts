import type { Express, Response } from 'express';
import { z } from 'zod';
import type { Caller } from '#access';
import { exportSheets, exportTables, type SheetFormat } from '#importing';
import { templateTables, workbookOf } from '#sheets';
import { RequestContext } from '../graphql/context.js';
import type { Services } from '../services.js';
import { checked, idInBody, readJson } from './body.js';
import { sendFile } from './respond.js';
import { SHEET_PATHS } from './routes.js';

const MAX_BODY_BYTES = 2 ** 16;

const TYPES: Readonly<Record<SheetFormat, string>> = {
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  csv: 'text/csv; charset=utf-8',
};

const id = idInBody.transform(String).nullish();
const ofExport = z.strictObject({
  model: z.string().min(1).max(200),
  format: z.enum(['xlsx', 'csv']).default('xlsx'),
  at: z
    .strictObject({ asOf: z.string().nullish(), knownAt: z.string().nullish(), commit: id, proposal: id })
    .nullish(),
});

const table = z
  .strictObject({
    name: z.string().regex(/^[A-Za-z][A-Za-z ]{0,25}$/, 'must be up to 26 letters and spaces'),
    headings: z.array(z.string().max(200)).min(1).max(100),
    rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))),
  })
  .refine(
    ({ headings, rows }) => rows.every(({ length }) => length === headings.length),
    'must have one cell for each heading in every row',
  );
const ofTables = z.strictObject({
  tables: z
    .array(table)
    .min(1)
    .max(10)
    .refine(
      (all) => new Set(all.map(({ name }) => name.toLowerCase())).size === all.length,
      'must differ in name',
    ),
});

export function addSheetRoutes(app: Express, { ledger, review, settings: { maxBodyBytes } }: Services): void {
  const send = (response: Response, name: string, format: SheetFormat, bytes: Uint8Array): void =>
    sendFile(response, `${name.replace(/[^\w.-]+/g, '-')}.${format}`, TYPES[format], bytes);

  app.post(SHEET_PATHS.export, async (request, response) => {
    const { model, format, at } = checked(ofExport, await readJson(request, MAX_BODY_BYTES));
    const context = new RequestContext(response.locals.principal as Caller, ledger, review);
    const view = await context.view(at);
    const asOf = at?.asOf == null ? null : view.asOf;
    send(
      response,
      model,
      format,
      await exportSheets(view.snapshot, { model, format, asOf }, context.calendarOf(view)),
    );
  });
  app.post(SHEET_PATHS.tables, async (request, response) => {
    const { tables } = checked(ofTables, await readJson(request, maxBodyBytes));
    send(response, 'tables', 'xlsx', await exportTables(tables));
  });
  app.post(SHEET_PATHS.template, async (_request, response) => {
    send(response, 'varve-template', 'xlsx', await workbookOf(templateTables()));
  });
}
