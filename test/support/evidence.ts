import readWorkbook from 'read-excel-file/node';
import { extractText, getDocumentProxy } from 'unpdf';
import { entriesOf } from '../../libs/evidence/src/pack/zip.js';
import type { Client } from './client.js';

export const filesOf = (zip: Buffer) => Object.fromEntries(entriesOf(zip, 10) as [string, Buffer][]);

export async function packOf(client: Client, subject: object) {
  const { body: zip, headers } = await client
    .post('/api/v1/evidence')
    .send(subject)
    .responseType('blob')
    .expect(200);
  const files = filesOf(zip);
  const json = (name: string) => JSON.parse(files[name].toString());
  return {
    zip: zip as Buffer,
    headers,
    files,
    dossier: json('dossier.json'),
    prov: json('prov.json'),
    manifest: json('manifest.json'),
  };
}

/** Each page's text, on one line. */
export async function pagesOf(pdf: Buffer) {
  return (await extractText(new Uint8Array(pdf))).text.map((page) => page.replace(/\s+/g, ' '));
}

/** Each page's runs of text, with their boxes in points from the bottom left. */
export async function runsOf(pdf: Buffer) {
  const document = await getDocumentProxy(new Uint8Array(pdf));
  const pages = [];
  for (let number = 1; number <= document.numPages; number++) {
    const { items } = await (await document.getPage(number)).getTextContent();
    pages.push(
      items.flatMap((item) =>
        'str' in item && item.str.trim()
          ? [
              {
                text: item.str,
                x: item.transform[4],
                y: item.transform[5],
                width: item.width,
                height: item.height,
              },
            ]
          : [],
      ),
    );
  }
  return pages;
}

/** Each sheet's rows, by its name. */
export async function sheetsOf(workbook: Buffer) {
  return Object.fromEntries(
    (await readWorkbook(workbook, { trim: false })).map(({ sheet, data }) => [sheet, data]),
  );
}
