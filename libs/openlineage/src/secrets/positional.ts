// Finds the secrets that are known by their place and have no name: in a URI, a command or a clause of SQL.
import { passwordsInCommands, PROGRAM_WORDS } from './commands.js';
import { matchAt, quotedAt, type Secret, secretsMatching, type Span, type TextKind } from './passage.js';
import { looksRandom } from './setting-names.js';

/** Every secret that `positionalSecrets` finds has an `@` or one of these near it. */
export const POSITION_WORDS: readonly string[] = [
  String.raw`identified[\s\\]`,
  'logon',
  'loginmodule',
  'bearer',
  String.raw`crypt\w{0,12}\(`,
  String.raw`connect[\s\\]`,
  String.raw`connect(?:ion)?\(`,
  String.raw`auth ?=? ?\(`,
  'openrowset',
  String.raw`postgresql\(`,
  String.raw`mysql\(`,
  'logdata',
  'iisenc',
  'azurewebsites',
  'kinit',
  'securestring',
  '-pass',
  ...PROGRAM_WORDS,
];

const BY_PATTERN: readonly RegExp[] = [
  /(?:^|oracle:\/\/)[\w$#]{1,128}\/(?<secret>[^\s@/]{1,128})@(?:\/\/)?[\w.-]{1,256}:\d/dg,
  /(?:^|\s)\w{1,64}:(?<secret>[^\s@/:]{1,128})@[\w.-]{1,256}:\d{1,5}\//dg,
  /\buser_(?<=LoginModule[^;]{0,500})\w{1,128}=\\?["'](?<secret>[^"'\\]{1,256})/dg,
  /\boracle:(?:thin|oci8?):[^\s/@:]{1,256}\/(?<secret>"[^"]{1,256}"|[^\s@]{1,256})@/dgi,
  /\bconn(?:ect)?\s{1,8}[\w$#]{1,128}\/(?<secret>[^\s@]{1,128})@\w/dgi,
  /\bconnect\s+to\s+\w{1,128}\s+user\s+\w{1,128}\s+using\s+["']?(?<secret>[^\s"';:]{1,128})/dgi,
  /\.logon\s{1,8}[^\s,]{1,256}, ?(?<secret>[^\s,;]{1,256})/dgi,
  /(?<![\w:/])\w{1,64}:(?!\/\/)(?<secret>[^\s"']{1,128})@(?:tcp|unix)\(/dg,
  /\bBearer (?=[\w.~+/-]{0,64}\d)(?<secret>[\w.~+/-]{16,}=*)/dg,
  /\b(?:aes_(?:en|de)crypt|pgp_sym_(?:en|de)crypt|(?:en|de)crypt)\((?:[^,()]|\([^()]{0,200}\)){1,200},\s*'(?<secret>[^']{1,512})'/dgi,
  /\b(?:en|de)cryptByPassPhrase\(\s*N?'(?<secret>[^']{1,512})'/dgi,
  /\bgetConnection\((?:[^,()"]{1,200}|"[^"]{0,500}"),[^,()]{1,200},\s{0,80}"(?<secret>[^"]{1,256})"/dg,
  /(?:\bauth ?= ?|(?:Basic|Digest|Ntlm)Auth)\([^,()]{1,200},\s{0,80}(["'])(?<secret>(?:(?!\1).){1,256})\1\s{0,80}\)/dg,
  /\b(?:cx_Oracle|oracledb)\.connect\([^,()=]{1,200},\s{0,80}(["'])(?<secret>(?:(?!\1).){1,256})\1/dg,
  /\bconnect\(\s{0,80}["'][\w$#]{1,128}\/(?<secret>[^\s"']{1,128})@[\w/(]/dg,
  /\bopenrowset\s?\(\s{0,80}'[^']{1,80}'\s?,\s{0,80}'[^']{1,256}'\s?;\s?'[^']{1,128}'\s?;\s?'(?<secret>[^']{1,256})'/dgi,
  /\b(?:postgresql|mysql)\((?:\s{0,80}'[^']{0,256}'\s?,){4}\s{0,80}'(?<secret>[^']{1,256})'/dgi,
  /\blogdata=[^\s,;]{1,128}?@@(?<secret>[^\s,;"']{1,256})/dgi,
  /\{iisenc\}(?<secret>[\w+/=]{8,})/dg,
  /\.azurewebsites\.net\/[^\s"']{0,500}?[?&]code=(?<secret>[\w%+/=-]{30,})/dg,
  /\becho (?:-n )?(["']?)(?<secret>(?:(?!\1 ?\|).){1,128})\1 ?\| ?kinit\b/dg,
  /\bConvertTo-SecureString (?:-String )?(["'])(?<secret>(?:(?!\1).){1,256})\1/dgi,
  /\s-pass(?:in|out)? ["']?pass:(?<secret>[^\s"']{1,256})/dg,
];

export function positionalSecrets(text: string, kind: TextKind): Secret[] {
  return [
    ...(text.includes('@') ? passwordsInUris(text) : []),
    ...BY_PATTERN.flatMap((pattern) => secretsMatching(pattern, text)),
    ...(kind === 'name' ? [] : [...passwordsInCommands(text), ...passwordsOfUsers(text, kind)]),
  ];
}

const USER = /:\/\/[^\s:/;?,=["]{0,256}:/g;
/** A port is followed by a path, a setting or another host. */
const PORT = /\d{1,5}(?:[/\\]|[;?:][\w.]{1,80}=|:\w{1,80}[;?]|,[\w.-]{1,256}[:/])/y;
const UP_TO_AT = /(?:(?!["'][,:]|:\/\/)[^\s@]){1,512}@/y;
/** A password may hold an `@` itself, and the last one before the host's end counts. */
const UP_TO_FURTHER_AT = /(?:(?![;?&,][\w.]{1,80}=)[^\s@/"']){0,128}@/y;
const NAMES_A_USER = /[;?&,]\w{0,20}(?:user|uid|principal|email|login|acc)\w{0,20}=[^;&]*@$/i;

function passwordsInUris(text: string): Span[] {
  const found: Span[] = [];
  for (const { 0: user, index } of text.matchAll(USER)) {
    const start = index + user.length;
    const first = matchAt(PORT, text, start) ? '' : matchAt(UP_TO_AT, text, start);
    if (first === '' || NAMES_A_USER.test(first)) continue;
    let end = start;
    for (let more = first; more !== ''; more = matchAt(UP_TO_FURTHER_AT, text, end)) end += more.length;
    found.push({ start, end: end - 1 });
  }
  return found;
}

const IDENTIFIED_BY = /\bidentified\s+(?:with\s+\S{1,64}\s+)?by\s+(?:(?:values|password)\s+(?=["']))?/gi;
const OF_A_USER = /\b(?:(?:create|alter|set)\s+(?:user|role)|grant|connect\s+to|key\s?store)\b[^;]*$/i;

function passwordsOfUsers(text: string, kind: TextKind): Secret[] {
  const found: Secret[] = [];
  const passwordAt = (start: number): Secret =>
    quotedAt(text, start) ?? {
      start,
      end: start + matchAt(/[^\s;"'\\]*/y, text, start).length,
      ...(kind === 'sql' && { quote: '"' }),
    };
  for (const { 0: clause, index } of text.matchAll(IDENTIFIED_BY)) {
    if (index < (found.at(-1)?.end ?? 0)) continue;
    // A description may say that a customer is identified by a number.
    const isOfUser = OF_A_USER.test(text.slice(Math.max(0, index - 200), index));
    if (!isOfUser && (kind === 'prose' || !clause.startsWith('IDENTIFIED'))) continue;
    const password = passwordAt(index + clause.length);
    const mayBeComment = !isOfUser && index > 0 && password.quote !== undefined;
    if (mayBeComment && !looksRandom(text.slice(password.start, password.end))) continue;
    found.push(password);
    const replaces = matchAt(/["']?\s+replace\s+/iy, text, password.end);
    if (replaces) found.push(passwordAt(password.end + replaces.length));
  }
  return found;
}

const CREDENTIALS = /\bcredentials\s*=\s*\(/gi;
const CREDENTIAL = /[\s,]*\w{1,80}\s*=\s*/y;

/** Every value in Snowflake's `CREDENTIALS = (…)`. */
export function listedCredentials(text: string): Span[] {
  const found: Span[] = [];
  for (const { 0: opening, index } of text.matchAll(CREDENTIALS)) {
    let at = index + opening.length;
    while (at > (found.at(-1)?.end ?? 0)) {
      const name = matchAt(CREDENTIAL, text, at);
      const value = name ? quotedAt(text, at + name.length) : null;
      if (!value) break;
      found.push(value);
      at = value.end + 1;
    }
  }
  return found;
}
