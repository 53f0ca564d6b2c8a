// Finds the values that a label near them names as secrets, where no plain sign joins the two.
import { matchAt, quotedAt, type Span } from './passage.js';
import { looksLikeVariable, secrecyOf } from './setting-names.js';

/** The labels that are no names of secrets by themselves. */
export const LABEL_WORDS: readonly string[] = [' pw ?[:=]', 'orapw'];

const namesSecret = (label: string): boolean => secrecyOf(label, looksLikeVariable(label)) === 'certain';

export const labelledSecrets = (text: string): Span[] => [...labelledValues(text), ...valuesInSyntaxes(text)];

const VALUE = /\b(?:parameter)?value(?:\\{0,7}["'])?\s{0,8}[:=]\s{0,8}(?=\\{0,7}["'])|<value>/gi;
const LABEL =
  /\b(?:parameter)?(?:name|key)(?:(?:\\{0,7}["'])?\s{0,8}[:=]\s{0,8}\\{0,7}["']|>)([\w.-]{1,200})/gi;
const LABEL_REACH = 256;

/** Values that a label beside them names, as in `{"name": "DB_PASSWORD", "value": "…"}` and Hadoop's XML. */
function labelledValues(text: string): Span[] {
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
    if (labels.some(([, label = '']) => namesSecret(label))) found.push(value);
  }
  return found;
}

interface Syntax {
  /** It ends where the value begins. If it has a group `name`, that must be the name of a secret. */
  readonly lead: RegExp;
  /** A value with no quotes, where the syntax allows one. */
  readonly bare?: RegExp;
}

const IN_ELEMENT = /[^<\n]{1,1024}?(?=<\/|\]\]>)/y;

const SYNTAXES: Readonly<Record<string, Syntax>> = {
  scalaMap: {
    lead: /[(,]\s{0,80}"?(?<name>[\w.-]{1,200})"? -> /g,
    bare: /(?<=Map\(.{0,2000})\S{1,256}?(?=, |\)+(?:[\s,.]|$))/y,
  },
  sparkDefaults: {
    lead: /^[ \t]{0,40}(?<name>spark\.[\w.-]{1,200})[ \t]+/gm,
    bare: /[^\s=]\S*(?=[ \t]*$)/my,
  },
  sparkTuple: { lead: /\((?<name>spark\.[\w.-]{1,200}), ?/g, bare: /\S{1,256}?(?=\)+(?:[\s,]|$))/y },
  xmlElement: {
    lead: /<(?:\w{1,20}:)?(?<name>[\w.-]{1,200})(?:\s[^<>]{0,200}(?<!\/)>(?:<!\[CDATA\[)?|><!\[CDATA\[)/g,
    bare: IN_ELEMENT,
  },
  xmlProperty: {
    lead: /<(?:\w{1,20}:)?(?:property|param(?:eter)?|entry|setting)\s[^<>]{0,200}?(?:name|key) ?= ?["'](?<name>[\w.-]{1,200})["'][^<>]{0,200}(?<!\/)>(?:<!\[CDATA\[)?/gi,
    bare: IN_ELEMENT,
  },
  escapedForHtml: {
    lead: /(&(?:quot|#3[49]|#x27);)(?<name>[\w.-]{1,200})\1 ?[:=] ?\1/g,
    bare: /.{0,256}?(?=&(?:quot|#3[49]|#x27);)/y,
  },
  yamlVariable: { lead: /\bname: (?<name>[\w.-]{1,200})\r?\n {0,80}value: /g, bare: /[^\r\n]+/y },
  yamlBlock: {
    lead: /^( {0,80})(?<name>[\w.-]{1,200}): [|>][+-]?\r?\n\1 {1,80}/gm,
    bare: /(?<=\n( +)).*(?:\r?\n\1.*)*/y,
  },
  // `pass` and `pw` mean other things too, but not right after a user's name.
  afterUser: {
    lead: /\buser(?:name)?["']? ?[:=] ?\S{1,128}\s{1,80}["']?(?:pass|(?:ora)?pw)["']? ?[:=] ?/gi,
    bare: /[^\s;]+?(?=[,)}]?(?:[\s;]|$))/y,
  },
  setter: { lead: /\.(?:set|with)(?<name>\w{1,80})\(\s{0,80}/g },
  shellDefault: { lead: /\$\{(?<name>\w{1,200}):[-=]/g, bare: /[^\s${}]{1,256}(?=\})/y },
  awsConfigure: { lead: /\bconfigure set (?<name>[\w.]{1,200}) /g, bare: /[^\s"']+/y },
  netrc: { lead: /\bmachine\s+\S{1,256}\s+login\s+\S{1,128}\s+password\s+/g, bare: /[^\s"']+/y },
  cobolValue: { lead: /\s(?<name>[\w-]{1,30}) +PIC(?:TURE)? +\S{1,30}\s+VALUE +(?:IS +)?(?=["']\S)/g },
  cobolMove: { lead: /\bMOVE +(?=(["'])\S.{0,128}?\1\s+TO +(?<name>[\w-]{1,30}))/g },
  mysqlPassword: { lead: /\bset\s+password\s+for\s+\S{1,256} ?= ?(?:password\()?/gi },
  hanaPassword: {
    lead: /\b(?:create|alter)\s+user\s+\w{1,128}\s+password\s+/gi,
    bare: /(?!(?:expire|history|reuse|require|null|disable)\b)\w[^\s;"']*/iy,
  },
};

function valuesInSyntaxes(text: string): Span[] {
  const found: Span[] = [];
  for (const { lead, bare } of Object.values(SYNTAXES)) {
    lead.lastIndex = 0;
    for (let match = lead.exec(text); match; match = lead.exec(text)) {
      const name = match.groups?.name;
      if (name !== undefined && !namesSecret(name)) continue;
      const start = lead.lastIndex;
      const value = quotedAt(text, start) ?? {
        start,
        end: start + (bare ? matchAt(bare, text, start).length : 0),
      };
      found.push(value);
      lead.lastIndex = value.end;
    }
  }
  return found;
}
