// Finds the secrets that are known by their place and have no name: in a URI, a command or a clause of SQL.
import {
  matchAt,
  quotedAt,
  type Secret,
  secretsMatching,
  type Span,
  type TextKind,
  wordAt,
} from './passage.js';
import { looksLikeVariable, looksRandom, secrecyOf } from './setting-names.js';

const ORACLE_TOOLS = 'sqlplus|sqlldr|expdp|impdp|rman';
/** Each program, and what leads to its password. */
const COMMANDS: readonly (readonly [programs: string, lead: RegExp])[] = [
  ['mysql|mysqldump|mysqladmin|mysqlimport|mariadb', /\s-p(?=\S)/],
  ['sqlcmd|bcp|isql|osql', /\s-P ?/],
  ['beeline|sshpass|mongo[a-z]{0,7}|cqlsh|hdbsql|docker login', /\s-p /],
  ['redis-cli', /\s-a /],
  ['vsql|ldapsearch', /\s-w /],
];
const PROGRAMS = [ORACLE_TOOLS, 'curl', ...COMMANDS.map(([programs]) => programs)].join('|');
const COMMAND = new RegExp(String.raw`\b(${PROGRAMS})(?:\.exe)?(?=["',]{0,2}\s)`, 'gi');
const LEADS = COMMANDS.map(([programs, lead]) => ({ program: new RegExp(`^(?:${programs})$`, 'i'), lead }));
const IS_ORACLE_TOOL = new RegExp(`^(?:${ORACLE_TOOLS})$`, 'i');
/** Up to the end of the line or the next command. */
const ARGUMENTS = /(?:\\\r?\n|(?! [|&]|; )[^\n]){0,1000}/y;
const ORACLE_LOGIN =
  /^(?:\s+(?:-\w+|target|\w+=[^\s]{0,200}))*?\s+(?:userid=)?["']?[\w$#]{1,128}\/(?<secret>\\?"[^"]{1,128}"|[^\s]{1,128}(?=@)|[^\s"']{1,128})/dgi;
const CURL_LOGIN =
  /\s(?:-[uU] ?|--(?:proxy-)?user[ =])(?:(["'])[^\s:]{0,128}:|[^\s:]{0,128}:)(?<secret>(?:(?!["'](?:[\s,\]]|$))\S)+)/dg;

/** Every secret that `positionalSecrets` finds has an `@` or one of these near it. */
export const POSITION_WORDS: readonly string[] = [
  String.raw`identified[\s\\]`,
  'logon',
  'loginmodule',
  'bearer',
  String.raw`crypt\w{0,12}\(`,
  String.raw`connect[\s\\]`,
  ...PROGRAMS.split('|').map((program) => String.raw`${program}(?:\.exe)?(?:[\s\\"']|$)`),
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

export function passwordsInCommands(text: string): Span[] {
  const found: Span[] = [];
  const commands = [...text.matchAll(COMMAND)];
  for (const [place, { 0: called, 1: program = '', index }] of commands.entries()) {
    const start = index + called.length;
    // A host or a database may be called `mysql` too, so the arguments reach past the next few such words.
    const upToNext = text.slice(start, Math.min(start + 1000, commands[place + 4]?.index ?? Infinity));
    // Python's errors show a command as a list. Blanking what stands between its words keeps their places.
    const line = matchAt(ARGUMENTS, upToNext, 0);
    const isList = /^["'],/.test(line);
    const words = isList ? line.replace(/["'], ?["']|["']\].*/g, (gap) => ' '.repeat(gap.length)) : line;
    const lead = LEADS.find((command) => command.program.test(program))?.lead.exec(words);
    if (lead) {
      const at = lead.index + lead[0].length;
      const word = wordAt(words, at + matchAt(/ */y, words, at).length);
      if (!/^-\w$/.test(words.slice(word.start, word.end)))
        found.push({ start: start + word.start, end: start + word.end });
    } else if (IS_ORACLE_TOOL.test(program)) found.push(...secretsMatching(ORACLE_LOGIN, words, start));
    else if (program === 'curl')
      found.push(...secretsMatching(CURL_LOGIN, words.replace(/(?<=\s-u) +/, padded), start));
  }
  return found;
}

/** One space, and then as many letters of a user's name as keep the length. */
const padded = (spaces: string): string => ' '.padEnd(spaces.length, 'x');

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

const VALUE = /\bvalue(?:\\{0,7}["'])?\s{0,8}[:=]\s{0,8}(?=\\{0,7}["'])|<value>/gi;
const LABEL = /\b(?:name|key)(?:(?:\\{0,7}["'])?\s{0,8}[:=]\s{0,8}\\{0,7}["']|>)([\w.-]{1,200})/gi;
const LABEL_REACH = 256;

/** Values that a label beside them names, as in `{"name": "DB_PASSWORD", "value": "…"}` and Hadoop's XML. */
export function labelledValues(text: string): Span[] {
  const found: Span[] = [];
  let reached = 0;
  for (const { 0: lead, index } of text.matchAll(VALUE)) {
    if (index < reached) continue;
    const start = index + lead.length;
    const value = quotedAt(text, start) ?? { start, end: start + matchAt(/[^<]*/y, text, start).length };
    reached = value.end;
    const before = text.slice(Math.max(0, index - LABEL_REACH), index).split(/[{(]|<property>/);
    const [after = ''] = text.slice(value.end, value.end + LABEL_REACH).split(/[})]|<\/property>/, 1);
    const labels = [...`${before.at(-1) ?? ''} ${after}`.matchAll(LABEL)];
    if (labels.some(([, label = '']) => secrecyOf(label, looksLikeVariable(label)) === 'certain'))
      found.push(value);
  }
  return found;
}
