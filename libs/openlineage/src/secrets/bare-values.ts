// Where a value with no quotes ends. It must take all of a password, and none of the settings after it, which may
// be all that tells two databases apart.
import { matchAt } from './passage.js';

const NEXT_SETTING = / {0,8}[A-Za-z_][\w.-]{0,80} ?=(?!=)/y;
/** ODBC has names such as `Initial Catalog`. */
const NEXT_IN_ODBC = /; {0,8}[A-Za-z]{1,20}(?: [A-Za-z]{1,20}){1,3} ?=/y;
const NEXT_WORD_IS_SETTING = / {1,8}(?:-{1,2}[a-z]|[A-Za-z_][\w.-]{0,80} ?=)/y;
const OPENERS: Readonly<Record<string, string>> = {
  ')': '(',
  ']': '[',
  '}': '{',
  '"': '"',
  "'": "'",
  '`': '`',
};
const AFTER_CLOSER = /^[\s,;:.()[\]{}/"'\\]?$/;
const BEGINS_WITH_SETTING = /^\s*(?:[a-z][\w+:]{1,40}:\/\/|jdbc:|[\w.-]{1,80}(?: \w{1,20})?=)/i;

/** What may join the settings of the list that this one is in. Any other punctuation is part of its value. */
function separatorsAfter(lead: string, name: string): string {
  if (lead === ';') return ';';
  if (lead === '&' || lead === '?') return '&;';
  const mayBeginQuery = /[\n'"]/.test(lead) && /^[a-z_]+$/.test(name);
  return mayBeginQuery ? ',;&' : ',;';
}

export class BareValues {
  private readonly firstPlaces = new Map<string, number>();
  /** The text is a connection string or a setting, and no sentence that quotes one. */
  private readonly isSettings: boolean;

  constructor(
    private readonly text: string,
    private readonly holdsVariables: boolean,
  ) {
    this.isSettings = BEGINS_WITH_SETTING.test(text);
  }

  /** `lead` is the character before the setting's name, or a line break where that begins a line. */
  endOf(start: number, lead: string, name: string): number {
    const { text } = this;
    const braced = matchAt(/\{(?:[^}\n]|\}\}){0,1024}\}(?=[;\s"'\\]|$)|\{\{.{0,256}?\}\}/y, text, start);
    if (braced) return start + braced.length;
    const separators = separatorsAfter(lead, name);
    // A shell reads `PGPASSWORD=x psql` as two words, and a properties file as one value.
    const takesSpaces =
      lead === ';' ? this.isSettings : lead === '\n' && (this.holdsVariables || /[a-z]/.test(name));
    let depth = 0;
    for (let at = start; at < text.length; at++) {
      const char = text.charAt(at);
      const next = text.charAt(at + 1);
      if (/\s/.test(char)) {
        if (char !== ' ' || matchAt(NEXT_WORD_IS_SETTING, text, at)) return at;
        if (!takesSpaces && !(lead === ';' && matchAt(/[^;=\n]{1,64};/y, text, at))) return at;
      } else if (separators.includes(char)) {
        const isLast = /^\s?$/.test(next) && (char === ';' || (char === ',' && next !== ''));
        if (isLast || matchAt(NEXT_SETTING, text, at + 1)) return at;
        if (char === ';' && (matchAt(NEXT_IN_ODBC, text, at) || this.closes(at + 1, start))) return at;
      } else if ('([{'.includes(char)) depth++;
      else if (depth > 0 && ')]}'.includes(char)) depth--;
      else if (this.closes(at, start)) return at;
    }
    return text.length;
  }

  /** Whether a quote or a bracket here closes one that opened before the value. */
  private closes(index: number, start: number): boolean {
    const at = index + matchAt(/\\{1,7}(?=["'])/y, this.text, index).length;
    const opener = OPENERS[this.text.charAt(at)];
    if (opener === undefined || !AFTER_CLOSER.test(this.text.charAt(at + 1))) return false;
    const first = this.firstPlaces.get(opener) ?? this.text.indexOf(opener);
    this.firstPlaces.set(opener, first);
    return first >= 0 && first < start;
  }
}
