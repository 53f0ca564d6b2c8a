import { syntaxProblemIn } from '../event.js';
import { kindUnder, maskSecrets } from './json.js';
import { holdsNoSecret } from './setting-names.js';
import { MASK, maskText } from './text.js';

/** A string of JSON, which may be cut off, and the key that it stands under. */
const STRING = /(?:"(?<key>[\w.]{1,40})"\s{0,8}:\s{0,8})?"(?<inside>[^"\\]*(?:\\[^][^"\\]*)*)/y;
/** A URI that ends before its `@`. A port is no password. */
const CUT_OFF_URI = /(:\/\/[^\s:/"]{0,256}:)(?!\d*(?:[;,].*)?$)([^\s/?#@"]{1,1024})$/;

/** A refused body with its secrets masked. JSON is masked as an event is, so a replay stores the same. */
export function maskBody(body: string): string {
  if (syntaxProblemIn(body) !== null) return maskBroken(body);
  const parsed: unknown = JSON.parse(body);
  if (typeof parsed !== 'string') return maskSecrets(body, parsed);
  // A producer that serializes twice sends its event as a string.
  const masked = maskBody(parsed);
  return masked === parsed ? body : JSON.stringify(masked);
}

/** For text with no structure to trust. It masks more than in an event, since any name may be a variable's. */
function maskBroken(text: string): string {
  return maskText(maskLists(maskStrings(text)), 'variables').replace(
    CUT_OFF_URI,
    (all, lead: string, password: string) => (holdsNoSecret('', password) ? all : lead + MASK),
  );
}

/** Reads each string as JSON would, since its escapes hide the quotes and line breaks that settings end at. */
function maskStrings(text: string): string {
  let masked = '';
  let copied = 0;
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', STRING.lastIndex + 1)) {
    STRING.lastIndex = at;
    const { key = '', inside = '' } = STRING.exec(text)?.groups ?? {};
    const plain = unescaped(inside);
    const hidden = maskText(plain, kindUnder(key));
    if (hidden === plain) continue;
    masked += text.slice(copied, STRING.lastIndex - inside.length) + JSON.stringify(hidden).slice(1, -1);
    copied = STRING.lastIndex;
  }
  return masked + text.slice(copied);
}

function unescaped(inside: string): string {
  return inside.replace(
    /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g,
    (escape) => JSON.parse(`"${escape}"`) as string,
  );
}

/** The lists of strings that are whole, under their keys, are masked as they would be in an event. */
function maskLists(text: string): string {
  return text.replace(/(?:"[\w.-]{1,200}": ?)?\[\[?"[^[\]]{1,4096}"\]\]?/g, (list) => {
    const json = list.startsWith('"') ? `{${list}}` : `[${list}]`;
    return syntaxProblemIn(json) === null ? maskSecrets(json, JSON.parse(json)).slice(1, -1) : list;
  });
}
