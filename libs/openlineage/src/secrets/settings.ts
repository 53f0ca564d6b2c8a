// Finds the values of settings whose names are those of secrets, in whatever syntax joins a name to its value.
import { BareValues } from './bare-values.js';
import { matchAt, quotedAt, type Secret, type Span, type TextKind, wordAt } from './passage.js';
import {
  holdsNoSecret,
  looksLikeVariable,
  looksRandom,
  SECRET_WORDS,
  type Secrecy,
  secrecyOf,
} from './setting-names.js';
import { type Zone, zonesOf } from './zones.js';

const WORDS = new RegExp(SECRET_WORDS.join('|'), 'gi');
const MAX_NAME = 200;
const NAME_END = /[\w.-]*/y;
/** From the end of a name to its value. A sign may be missing, as in `--password x` and `OPTIONS (password 'x')`. */
const JOINT =
  /(?<closing>\\{0,7}["'`]\]?)?(?<before>[ \t]{0,40})(?<sign>=>|:=|=(?!=)|: ?(?:str|[Ss]tring) ?=|:(?!:)|%3[Dd]|,|>)?(?<after>[ \t]{0,40}(?:\\?\r?\n\s{0,80}(?=["']))?)/y;
const SCHEME = /(?:Bearer|Basic|Token|Negotiate|NTLM|ApiKey|Splunk) +/iy;
/** What takes a name and a value as two arguments, unlike `select("password", "name")`. */
const TAKES_A_PAIR =
  /(?:option|config|conf|\bset\w*|put|header|getenv|environ\.get|(?:^|[[,] ?))\(\s*\\*["']$/i;
const CONDITION = /\b(?:where|and|or|on|when|not|having|if)[\s("`[]+$/i;
const WORD_OF_A_SENTENCE = /^(?:is|was|must|option|flag|argument|or|and|to|for|not|requires)$/;
const EXPRESSION =
  /[a-z_][\w.]{0,80}[([](?:\\*["']|\)|[\w.]{1,80}[)\],])|[([{]\\*["'\s]|\(\w+ ?=|(?:[a-z_]{1,40}\.){1,3}_?(?:password|token|secret)[,)]/y;

interface Setting {
  readonly name: string;
  readonly secrecy: Secrecy;
  /** The text just before the name. */
  readonly preceding: string;
  readonly isNameQuoted: boolean;
  readonly sign: string;
  /** No space stands beside the sign. */
  readonly isTight: boolean;
  readonly valueStart: number;
}

export function secretSettings(text: string, kind: TextKind): Secret[] {
  if (kind !== 'sql' && kind !== 'code') return new Reader(text, kind, []).secrets();
  const zones = zonesOf(text, kind);
  const within = zones
    .filter((zone) => zone.kind === 'string' || zone.kind === 'comment')
    .flatMap(({ start, end, kind: zoneKind }) => {
      const inner = text.slice(start, end);
      if (inner.search(WORDS) < 0) return [];
      // A doubled quote is read as an escaped one, which is as long.
      const plain = kind === 'sql' ? inner.replaceAll("''", "\\'") : inner;
      return secretSettings(plain, zoneKind === 'comment' ? 'prose' : isSql(plain) ? 'sql' : 'text').map(
        (secret) => ({ start: start + secret.start, end: start + secret.end }),
      );
    });
  return [...within, ...new Reader(text, kind, zones).secrets()];
}

export function isSql(text: string): boolean {
  return /^\s*(?:select\s[^]{0,2000}?\sfrom\s|insert\s+(?:into|overwrite)\s|merge\s+into\s|delete\s+from\s|update\s+\S{1,200}\s+set\s|with\s+\w{1,200}\s+as\s*\(|create\s+(?:or\s+replace\s+)?(?:table|view)\s)/i.test(
    text.slice(0, 2100),
  );
}

class Reader {
  private readonly bare: BareValues;
  private zoneIndex = 0;

  constructor(
    private readonly text: string,
    private readonly kind: TextKind,
    private readonly zones: readonly Zone[],
  ) {
    this.bare = new BareValues(text, kind === 'variables');
  }

  secrets(): Secret[] {
    const { text } = this;
    const found: Secret[] = [];
    const words = new RegExp(WORDS);
    for (let word = words.exec(text); word; word = words.exec(text)) {
      const end = word.index + matchAt(NAME_END, text, word.index).length;
      words.lastIndex = end;
      const setting = this.settingAt(word.index, end);
      const value = setting && this.valueOf(setting);
      if (!value) continue;
      words.lastIndex = Math.max(end, value.end);
      if (!holdsNoSecret(setting.name, text.slice(value.start, value.end))) found.push(value);
    }
    return found;
  }

  private settingAt(word: number, end: number): Setting | null {
    const { text, kind } = this;
    let start = word;
    while (start > end - MAX_NAME && /[\w.-]/.test(text.charAt(start - 1))) start--;
    if (end - start >= MAX_NAME) return null;
    JOINT.lastIndex = end;
    const { closing, before = '', sign = '', after = '' } = JOINT.exec(text)?.groups ?? {};
    if (JOINT.lastIndex === end) return null;
    const name = text.slice(start, end);
    const preceding = text.slice(Math.max(0, start - 40), start);
    const isTight = before + after === '';
    const isShellVariable =
      (kind === 'text' || kind === 'code') && (looksLikeVariable(name) || preceding.endsWith('export '));
    const isUrlParameter =
      /^(?:(?:[\w-]+-)?sig(?:nature)?|pass)$/i.test(name) &&
      /(?:^|[?&;]|%26)$/.test(preceding) &&
      sign !== ':';
    const secrecy =
      isUrlParameter || (/^(?:set-)?cookie$/i.test(name) && sign === ':')
        ? 'likely'
        : secrecyOf(name, kind === 'variables' || (isShellVariable && (isTight || closing !== undefined)));
    const isNameQuoted = closing !== undefined;
    return secrecy && { name, secrecy, preceding, isNameQuoted, sign, isTight, valueStart: JOINT.lastIndex };
  }

  private valueOf(setting: Setting): Secret | null {
    const zone = this.zoneAt(setting.valueStart - 1);
    // Strings and comments are read by themselves.
    if (zone === 'string' || zone === 'comment') return null;
    const quoted = this.quotedValue(setting, zone);
    if (quoted) return this.withoutScheme(quoted);
    if (quotedAt(this.text, setting.valueStart) || zone === 'query' || zone === 'code') return null;
    return zone === 'definition' ? this.bareOption(setting) : this.bareValue(setting);
  }

  private quotedValue(setting: Setting, zone: Zone['kind'] | undefined): Span | null {
    const { name, secrecy, preceding, isNameQuoted, sign, isTight, valueStart } = setting;
    if (sign === '>' || (sign === '' && isTight)) return null;
    if (sign === ',') {
      const isPair = name.startsWith('-') || (this.kind !== 'sql' && TAKES_A_PAIR.test(preceding));
      if (!isNameQuoted || !isPair) return null;
    }
    const isSqlString = /^[NE]?'/.test(this.text.slice(valueStart, valueStart + 2));
    if (zone === 'query' && (!isSqlString || sign === '' || (secrecy === 'likely' && sign !== '=>')))
      return null;
    if (secrecy === 'likely' && (this.kind === 'prose' || CONDITION.test(preceding))) return null;
    // In a sentence, `the token 'x'` is as likely a parser's complaint.
    if (sign === '' && secrecy === 'likely' && !zone && !isNameQuoted && !/^-|^[A-Z]+$/.test(name))
      return /[(,]\s*$/.test(preceding) ? quotedAt(this.text, valueStart) : null;
    const value = quotedAt(this.text, valueStart);
    // In `"password=" + x`, the quote closes a string.
    return value && /^ ?(?:\+ |\|\|)/.test(this.text.slice(value.start, value.start + 3)) ? null : value;
  }

  /** As in `SET fs.s3a.secret.key = x`. A bare `SECRET = x` names an object. */
  private bareOption({ secrecy, sign, preceding, valueStart: start }: Setting): Secret | null {
    if (sign !== '=' || (secrecy === 'likely' && !/\bset\s+$/i.test(preceding))) return null;
    const word = /\bset\s+$/i.test(preceding) ? /[^\s;]+/y : /[^\s;,()]+/y;
    const value = matchAt(word, this.text, start);
    return /^(?:[@:(]|on$|off$)/i.test(value) ? null : { start, end: start + value.length, quote: "'" };
  }

  private bareValue(setting: Setting): Span | null {
    const { text, kind } = this;
    const { name, secrecy, preceding, isNameQuoted, sign, isTight, valueStart } = setting;
    const spanOf = (pattern: RegExp): Span => ({
      start: valueStart,
      end: valueStart + matchAt(pattern, text, valueStart).length,
    });
    if (sign === '>') return preceding.endsWith('<') ? spanOf(/[^<\n]{1,1024}(?=<\/)/y) : null;
    if (/^%3d$/i.test(sign)) return spanOf(/(?:(?!%26|%3B)[^\s&"'])+/iy);
    // A shell's default, as in `${PASSWORD:-x}`, is found by its label.
    if (sign === ',' || (preceding.endsWith('${') && text[valueStart] === '-')) return null;
    if (sign === '') return this.valueOfFlag(setting);
    if (sign === ':' && /cookie$/i.test(name)) return spanOf(/[\w.-]{1,80}=[^\r\n"'\\]*/y);
    // A traceback quotes source code, where the value may be a call or a collection.
    const mayBeCode = kind !== 'name' && !/[;?&]$/.test(preceding);
    if (mayBeCode && matchAt(EXPRESSION, text, valueStart)) return null;

    const scheme = /authorization$/i.test(name) ? matchAt(SCHEME, text, valueStart) : '';
    if (scheme) return wordAt(text, valueStart + scheme.length);
    const lead = /(?:^|\n)[ \t]*$/.test(preceding) ? '\n' : preceding.trimEnd().slice(-1);
    if (sign === '=' && isTight) {
      // A folder such as `token=BTC` is a partition.
      const isPartition = lead === '/' || (kind === 'name' && lead === '\n');
      if (secrecy === 'likely' && isPartition) return null;
      if (kind === 'name') {
        // A job for each currency may be called `load[token=BTC]`.
        const isArgument = /\w[([]$/.test(preceding) && matchAt(/[A-Za-z]{1,12}[)\],]/y, text, valueStart);
        if (secrecy === 'likely' && isArgument) return null;
        // The folders below `api_key=x` tell datasets apart.
        if (lead === '/' && /_(?:token|key)$/.test(name) && !/secret|private/.test(name))
          return spanOf(/[^/\s]*/y);
      }
      return { start: valueStart, end: this.bare.endOf(valueStart, lead, name) };
    }

    // What is left may be a sentence or a comparison, so the value has a say.
    if (isTight && (kind === 'name' || /[/:@]$/.test(preceding))) return null;
    const first = spanOf(/[^\s,;"'\\)}\]]*/y);
    const word = text.slice(first.start, first.end);
    const endsThere =
      matchAt(/[ \t]*(?:[\r\n,;}"'\\)]|$)/y, text, first.end) !== '' || first.end === text.length;
    const isAssigned =
      sign === ':' ? (endsThere || lead === '\n') && (!isTight || isNameQuoted) : !CONDITION.test(preceding);
    const isPlain = secrecy === 'certain' && kind !== 'prose' && isAssigned;
    if (!isPlain && (!looksRandom(word) || (kind === 'prose' && secrecy === 'likely' && word.length < 16)))
      return null;
    const ownLine = lead === '\n' && !endsThere && kind === 'prose' ? ' ' : lead;
    return { start: valueStart, end: this.bare.endOf(valueStart, ownLine, name) };
  }

  private valueOfFlag({ name, preceding, valueStart, isNameQuoted }: Setting): Span | null {
    if (isNameQuoted || !/^--?(?!no-|ask-)\w/.test(name) || !/(?:^|[\s"'[])$/.test(preceding)) return null;
    const value = wordAt(this.text, valueStart);
    const word = this.text.slice(value.start, value.end);
    return /^(?:--[a-z]|-[a-zA-Z]$)/.test(word) || WORD_OF_A_SENTENCE.test(word) ? null : value;
  }

  private withoutScheme({ start, end }: Span): Span {
    return { start: Math.min(end, start + matchAt(SCHEME, this.text, start).length), end };
  }

  /** It is asked in the order of the text. */
  private zoneAt(index: number): Zone['kind'] | undefined {
    while ((this.zones[this.zoneIndex]?.end ?? Infinity) <= index) this.zoneIndex++;
    return this.zones[this.zoneIndex]?.kind;
  }
}
