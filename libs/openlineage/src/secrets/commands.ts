// Finds the passwords on command lines whose place only the program tells.
import { matchAt, secretsMatching, type Span, wordAt } from './passage.js';

const ORACLE_TOOLS = 'sqlplus|sqlldr|expdp|impdp|rman';
/** Programs, and what leads to a password of theirs. */
const COMMANDS: readonly (readonly [programs: string, lead: RegExp])[] = [
  ['mysql|mysqldump|mysqladmin|mysqlimport|mariadb', /\s-p(?=\S)/],
  ['sqlcmd|bcp|isql|osql', /\s-P ?/],
  ['beeline|sshpass|mongo[a-z]{0,7}|cqlsh|hdbsql|docker login|az login|pmcmd|istool', /\s-p /],
  ['redis-cli', /\s-a /],
  ['vsql|ldapsearch', /\s-w /],
  ['nzsql|nzload', /\s-pw /],
  ['pmrep', /^\s+connect\s.*?\s-x /i],
  ['pmrep', /^\s+(?:create|update)connection\s.*?\s-p /i],
  ['infacmd', /\s-pd /],
  ['infacmd', /\s-cpd /],
  ['isql', /^\s+-v\s+\w[\w.-]*\s+\w\S*\s(?=\s*[^\s<>-])/],
  ['lftp', /\s-u +[^\s,"']+,/],
  ['smbclient', /\s-U *[^\s%"']+%/],
];
const PROGRAMS = [ORACLE_TOOLS, 'curl', ...COMMANDS.map(([programs]) => programs)].join('|');
const EXTENSION = String.raw`(?:\.(?:exe|sh|bat))?`;
const COMMAND = new RegExp(String.raw`\b(${PROGRAMS})${EXTENSION}(?=["',]{0,2}\s)`, 'gi');
const LEADS = COMMANDS.map(([programs, lead]) => ({ program: new RegExp(`^(?:${programs})$`, 'i'), lead }));
const IS_ORACLE_TOOL = new RegExp(`^(?:${ORACLE_TOOLS})$`, 'i');
/** Up to the end of the line or the next command. */
const ARGUMENTS = /(?:\\\r?\n|(?! [|&]|; )[^\n]){0,1000}/y;
const ORACLE_LOGIN =
  /^(?:\s+(?:-\w+|target|\w+=[^\s]{0,200}))*?\s+(?:userid=)?["']?[\w$#]{1,128}\/(?<secret>\\?"[^"]{1,128}"|[^\s]{1,128}(?=@)|[^\s"']{1,128})/dgi;
const CURL_LOGIN =
  /\s(?:-[uU] ?|--(?:proxy-)?user[ =])(?:(["'])[^\s:]{0,128}:|[^\s:]{0,128}:)(?<secret>(?:(?!["'](?:[\s,\]]|$))\S)+)/dg;

/** Every command that `passwordsInCommands` reads begins with one of these. */
export const PROGRAM_WORDS: readonly string[] = PROGRAMS.split('|').map(
  (program) => String.raw`${program}${EXTENSION}(?:[\s\\"']|$)`,
);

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
    for (const command of LEADS) {
      const lead = command.program.test(program) && command.lead.exec(words);
      if (!lead) continue;
      const at = lead.index + lead[0].length;
      const word = wordAt(words, at + matchAt(/ */y, words, at).length);
      if (!/^-\w$/.test(words.slice(word.start, word.end)))
        found.push({ start: start + word.start, end: start + word.end });
    }
    if (IS_ORACLE_TOOL.test(program)) found.push(...secretsMatching(ORACLE_LOGIN, words, start));
    else if (program === 'curl')
      found.push(...secretsMatching(CURL_LOGIN, words.replace(/(?<=\s-u) +/, padded), start));
  }
  return found;
}

/** One space, and then as many letters of a user's name as keep the length. */
const padded = (spaces: string): string => ' '.padEnd(spaces.length, 'x');
