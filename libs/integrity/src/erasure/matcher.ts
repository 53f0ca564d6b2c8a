import type { ErasableText } from '#model';

/** What to look for. */
export interface Sought {
  /** Found anywhere in a text, as whole words, in any letter case. */
  readonly phrases: readonly string[];
  /** A person's full names. As `phrases`, except that another party of the same name keeps it. */
  readonly fullNames: readonly string[];
  /** Ids such as `max`, which are found only where they are the whole of an owner's id or of a JSON string. */
  readonly identifiers: readonly string[];
  /** The texts of a claim, which are found only as they are and under the same key. */
  readonly exact: readonly Pick<ErasableText, 'key' | 'text'>[];
  /** The id of a party whose whole definition goes. */
  readonly party: string | null;
}

/** Of scripts that put spaces between words. */
const WORD = String.raw`[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{N}]`;
const [STARTS_A_WORD, ENDS_A_WORD] = [new RegExp(`^${WORD}`, 'u'), new RegExp(`${WORD}$`, 'u')];

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

function patternOf(phrases: readonly string[]): RegExp {
  const patterns = phrases
    .map((phrase) => phrase.normalize().trim())
    .map((phrase) =>
      [
        STARTS_A_WORD.test(phrase) ? `(?<!${WORD})` : '',
        phrase
          .split(/\s+/)
          .map(literally)
          .join(String.raw`\s+`),
        ENDS_A_WORD.test(phrase) ? `(?!${WORD})` : '',
      ].join(''),
    );
  return new RegExp(patterns.join('|') || '(?!)', 'iu');
}

const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

function unescape(json: string): string {
  return json.replace(/\\(?:u([0-9a-fA-F]{4})|([nrtbf"\\/]))/g, (_, code?: string, char: string = '') =>
    code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPED[char] ?? char),
  );
}

export class Matcher {
  private readonly phrases: RegExp;
  private readonly phrasesAndNames: RegExp;
  private readonly identifiers: RegExp;
  private readonly exact: ReadonlySet<string>;

  constructor(private readonly sought: Sought) {
    this.phrases = patternOf(sought.phrases);
    this.phrasesAndNames = patternOf([...sought.phrases, ...sought.fullNames]);
    // A string that a colon follows is a key.
    this.identifiers = new RegExp(
      sought.identifiers.map((id) => String.raw`"${literally(id)}"(?!\s*:)`).join('|') || '(?!)',
    );
    this.exact = new Set(sought.exact.map(({ key, text }) => `"${key}":"${text}"`));
  }

  /** Whether anything is sought beyond the texts of claims. */
  get searches(): boolean {
    const { phrases, fullNames, identifiers } = this.sought;
    return phrases.length + fullNames.length + identifiers.length > 0;
  }

  inText(text: string): boolean {
    return this.phrasesAndNames.test(text.normalize());
  }

  inValue({ key, text, holder }: ErasableText): boolean {
    if (this.exact.has(`"${key}":"${text}"`)) return true;
    if ('fullName' in holder && 'handle' in holder)
      return holder.handle === this.sought.party || this.phrases.test(text.normalize());
    return (key === 'handle' && this.sought.identifiers.includes(text)) || this.inText(text);
  }

  /** In JSON however it escapes its characters, also where one of its strings is JSON again. */
  inDocument(json: string, depth = 0): boolean {
    if (this.inText(json) || this.identifiers.test(json)) return true;
    for (const pair of this.exact) if (json.includes(pair)) return true;
    return depth < 2 && json.includes('\\') && this.inDocument(unescape(json), depth + 1);
  }
}
