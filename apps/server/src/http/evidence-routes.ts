import type { Express, Request, Response } from 'express';
import { z } from 'zod';
import { Evidence, type Subject } from '#evidence';
import type { Ledger } from '#ledger';
import { messageOf } from '#model';
import { Calendar, parseInstant } from '#time';
import { readDates } from '../graphql/dates.js';
import type { Services } from '../services.js';
import { checked, idInBody as id, readJson } from './body.js';
import { sendFile, sendJson } from './respond.js';
import { EVIDENCE_PATHS } from './routes.js';

const MAX_BODY_BYTES = 2 ** 20;

const lookback = z.int().min(0).max(36_500);

function textThat(read: (text: string) => unknown): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      read(text);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  });
}

const ofFiling = z.strictObject({ filing: id });
const ofReport = z.strictObject({
  report: z.strictObject(
    { namespace: z.string().nullish(), name: z.string().min(1) },
    'give { name, namespace } here, or else a filing',
  ),
  at: z
    .strictObject({ asOf: z.string().nullish(), knownAt: z.string().nullish(), commit: id.nullish() })
    .nullish(),
  lookback: lookback.nullish(),
});
const ofRecheck = z.strictObject({
  size: z.int().min(1),
  question: z.strictObject({
    ...{ report: z.strictObject({ namespace: z.string(), name: z.string() }), filing: id.nullable() },
    ...{
      asOf: textThat(parseInstant),
      commit: id,
      lookback,
      nowCommit: id,
      timeZone: textThat((zone) => new Calendar(zone)),
    },
  }),
});

export function addEvidenceRoutes(app: Express, { ledger, signer }: Services): void {
  const evidence = new Evidence(ledger, signer);
  app.post(
    EVIDENCE_PATHS.pack,
    whileWanted(async (body, response, abandoned) => {
      const { name, zip } = await evidence.pack(await subjectOf(body, ledger), abandoned);
      sendFile(response, name, 'application/zip', zip);
    }),
  );
  app.post(
    EVIDENCE_PATHS.recheck,
    whileWanted(async (body, response, abandoned) => {
      const { question, size } = checked(ofRecheck, body);
      sendJson(response, 200, await evidence.recheck(question, size, abandoned));
    }),
  );
}

/** Work for a client that has left is dropped, and is no fault. */
function whileWanted(
  work: (body: unknown, response: Response, abandoned: AbortSignal) => Promise<void>,
): (request: Request, response: Response) => Promise<void> {
  return async (request, response) => {
    const leaving = new AbortController();
    response.on('close', () => leaving.abort());
    try {
      await work(await readJson(request, MAX_BODY_BYTES), response, leaving.signal);
    } catch (error) {
      if (!leaving.signal.aborted) throw error;
    }
  };
}

async function subjectOf(body: unknown, ledger: Ledger): Promise<Subject> {
  if (typeof body === 'object' && body !== null && 'filing' in body) return checked(ofFiling, body);
  const { report, at, lookback: days } = checked(ofReport, body);
  return { report, at: await readDates(ledger, ledger.moments(), at ?? {}, 'at.'), lookback: days };
}
