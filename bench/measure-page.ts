import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { check } from './check.js';
import type { Client } from './client.js';
import { type Dataset, HISTORY } from './estate.js';
import { runEvents } from './events.js';
import { range } from './random.js';
import type { Address } from './server-process.js';
import type { Testbed } from './testbed.js';
import { percentile, timed } from './timing.js';

/** Jobs in each layer, from the root up. Each has a table and a feed. */
const LAYERS = [1, 20, 180, 800];
const UPSTREAM = 2 * LAYERS.reduce((sum, size) => sum + size) - 1;
const SYSTEMS = 12;
const OPENINGS = 10;
const LEAST_TEXT_PIXELS = 10;

/** Looks at every frame, where a locator would wait up to half a second between looks. */
const UNTIL_DRAWN = `new Promise((drawn, failed) => {
  setTimeout(() => failed(new Error('No graph was drawn in a minute.')), 60000);
  const look = () =>
    requestAnimationFrame(document.querySelector('.graph-canvas[aria-busy="false"] .box') ? drawn : look);
  look();
})`;

export interface PageFigures {
  readonly upstreamDatasets: number;
  readonly firstMs: number;
  readonly p50Ms: number;
  readonly slowestMs: number;
  readonly cards: number;
  readonly textPixels: number;
}

const datasetOf = (kind: string, layer: number, index: number): Dataset => ({
  namespace: `postgres://system-${(layer + index) % SYSTEMS}`,
  name: `layer${layer}.${kind}_${index}`,
});

/** A job reads its share of the layer above, and one table of its neighbour's share. */
async function loadFunnel(client: Client): Promise<void> {
  const events = LAYERS.flatMap((size, layer) => {
    const above = range(LAYERS[layer + 1] ?? 0);
    return range(size).flatMap((index) => {
      const inputs = above.filter((other) => other % size === index || other === (index + 1) % size);
      const job = {
        name: `job_${layer}_${index}`,
        feed: datasetOf('feed', layer, index),
        tables: inputs.map((other) => datasetOf('table', layer + 1, other)),
        output: datasetOf('table', layer, index),
        addedColumns: 0,
      };
      return runEvents(job, HISTORY.from);
    });
  });
  for (let start = 0; start < events.length; start += 200)
    await client.sendBatch(events.slice(start, start + 200));
}

function chromiumPath(): string {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env.CHROMIUM_PATH ?? onPath.find(existsSync);
  check(path, 'This measure needs Chromium on the PATH, or in CHROMIUM_PATH.');
  return path;
}

/** As a new visitor, with nothing cached. */
async function open(
  browser: Browser,
  { url, adminKey }: Address,
): Promise<{ ms: number; cards: number; textPixels: number }> {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    extraHTTPHeaders: { authorization: `Bearer ${adminKey}` },
  });
  const { ms } = await timed(async () => {
    await page.goto(`${url}/app/graph?name=${datasetOf('table', 0, 0).name}`, { waitUntil: 'commit' });
    await page.evaluate(UNTIL_DRAWN);
  });
  const status = await page.locator('.graph-foot [role=status]').innerText();
  check(
    status.includes(`of ${(UPSTREAM + 1).toLocaleString('en-US')} datasets`),
    `The page says "${status}".`,
  );
  const cards = await page.locator('.box.card').count();
  const textPixels = await page.evaluate<number>(
    `(title => title.getAttribute('font-size') * title.getScreenCTM().a)(
      document.querySelector('.place:has(.box.card) text[font-weight="600"]'))`,
  );
  check(textPixels >= LEAST_TEXT_PIXELS, `Names are ${textPixels} pixels high.`);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, 'bench-page.png') });
  // The timeline is asked for after the picture, and must not run into the next opening.
  await page.locator('.timeline-track').waitFor();
  await page.close();
  return { ms, cards, textPixels };
}

/** How long the web app takes to draw a node with 2,000 datasets upstream. */
export async function measurePage({ client, address }: Testbed, signal: AbortSignal): Promise<PageFigures> {
  const executablePath = chromiumPath();
  await loadFunnel(client);

  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  try {
    const { ms: firstMs, cards, textPixels } = await open(browser, address);
    const times = [firstMs];
    while (times.length < OPENINGS) {
      signal.throwIfAborted();
      times.push((await open(browser, address)).ms);
    }
    return {
      upstreamDatasets: UPSTREAM,
      firstMs,
      p50Ms: percentile(times, 50),
      slowestMs: Math.max(...times),
      cards,
      textPixels,
    };
  } finally {
    await browser.close();
  }
}

export function pageReport({
  upstreamDatasets,
  firstMs,
  p50Ms,
  slowestMs,
  cards,
  textPixels,
}: PageFigures): string {
  return [
    `Opening a node with ${upstreamDatasets.toLocaleString('en-US')} datasets upstream, ${OPENINGS} times`,
    `First ${firstMs.toFixed(0)} ms, p50 ${p50Ms.toFixed(0)} ms, slowest ${slowestMs.toFixed(0)} ms`,
    `${cards} datasets drawn, with names of ${textPixels.toFixed(1)} pixels`,
  ].join('\n');
}
