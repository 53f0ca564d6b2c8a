import type { ErasableText } from '#model';
import type { TextSpan } from '#openlineage';
import { inAnyLetters, literally } from './letters.js';
import { anyOf, decodings, namePattern, phrasePattern, spellingsOfName, wordsOf } from './spellings.js';

/** What to look for. */
export interface Sought {
  /** Found anywhere in a text, as whole words, in any letter case. */
  readonly phrases: readonly string[];
  /** A person's full names. As `phrases`, except that another party of the same name keeps it. */
  readonly fullNames: readonly string[];
  /** One such as `max` is found only where it is a whole string, or an item of a list such as `airflow, max`. */
  readonly identifiers: readonly string[];
  /** The texts of a claim, which are found only as they are and under the same key. */
  readonly exact: readonly Pick<ErasableText, 'key' | 'text'>[];
  /** The id of a party whose whole definition goes. */
  readonly party: string | null;
}

/** A short string of JSON that is no key, which a colon would follow. */
const JSON_STRING = /(?<=^|[[,:]\s{0,200})"([^"\\]{1,500}(?:\\.[^"\\]{0,500}){0,4})"(?!\s*:)/g;
const LIST_OF_WORDS = /^\s*[^\s,;|]+(?:\s*[,;|]\s*[^\s,;|]+)*\s*$/;
/** As in `user:max` and `BANK\max`. */
const QUALIFIER = /^[\w.-]+(?::|\\+)/;

export class Matcher {
  private readonly phrases: RegExp;
  private readonly phrasesAndNames: RegExp;
  private readonly identifiers: ReadonlySet<string>;
  private readonly anyIdentifier: RegExp;
  private readonly nearMatches: RegExp;
  private readonly exact: ReadonlySet<string>;

  constructor(private readonly sought: Sought) {
    const { phrases, fullNames, identifiers } = sought;
    const surnames = fullNames
      .flatMap((name) => wordsOf(name).slice(1).slice(-1))
      .flatMap((surname) => [surname, ...surname.split('-')])
      .filter((word) => word.length > 2);
    const words = phrases.flatMap(spellingsOfName);
    const unmistakable = identifiers.filter((id) => isUnmistakable(id, surnames)).map(phrasePattern);
    this.phrases = anyOf(words);
    this.phrasesAndNames = anyOf([...words, ...fullNames.flatMap(spellingsOfName), ...unmistakable]);
    this.identifiers = new Set(identifiers.map((id) => id.toLowerCase()));
    this.anyIdentifier = anyOf(identifiers.map(literally));
    this.nearMatches = anyOf([
      ...surnames.map((surname) => namePattern([surname])),
      // Run together, `Jo Hansen` is also someone else's surname.
      ...fullNames.map(wordsOf).flatMap((name) => (name.length > 1 ? [namePattern(name, '')] : [])),
      ...identifiers.map(phrasePattern),
    ]);
    this.exact = new Set(sought.exact.map(({ key, text }) => `"${key}":"${text}"`));
  }

  /** Whether anything is sought beyond the texts of claims. */
  get searches(): boolean {
    const { phrases, fullNames, identifiers } = this.sought;
    return phrases.length + fullNames.length + identifiers.length > 0;
  }

  inText(text: string): boolean {
    return this.searches && decodings(text).some((plain) => this.phrasesAndNames.test(plain));
  }

  /** Where the words stand in the text as it is written. */
  spansIn(text: string): TextSpan[] {
    return [...text.matchAll(new RegExp(this.phrasesAndNames, 'giu'))].map(({ 0: found, index }) => ({
      start: index,
      end: index + found.length,
    }));
  }

  inValue({ key, text, holder }: ErasableText): boolean {
    if (this.exact.has(`"${key}":"${text}"`)) return true;
    if ('fullName' in holder && 'handle' in holder)
      return holder.handle === this.sought.party || this.phrases.test(text.normalize());
    return ((key === 'handle' || key === 'value') && this.listsIdentifier(text)) || this.inText(text);
  }

  /** In JSON however it escapes its characters, also where one of its strings is JSON again. */
  inDocument(json: string): boolean {
    return decodings(json).some(
      (plain) =>
        this.phrasesAndNames.test(plain) ||
        [...this.exact].some((pair) => plain.includes(pair)) ||
        (this.anyIdentifier.test(plain) &&
          [...plain.matchAll(JSON_STRING)].some(([, text = '']) => this.listsIdentifier(text))),
    );
  }

  /** The words around a surname or an id that stands by itself, and may be someone else's or an ordinary word. */
  nearMatchIn(text: string): string | null {
    if (!this.searches) return null;
    for (const plain of decodings(text)) {
      const index = plain.search(this.nearMatches);
      if (index >= 0) return plain.slice(Math.max(0, index - 30), index + 50);
    }
    return null;
  }

  private listsIdentifier(text: string): boolean {
    const items = LIST_OF_WORDS.test(text) ? text.split(/[,;|]/) : [];
    return [text, ...items]
      .map((item) => item.trim().toLowerCase())
      .some((item) => this.identifiers.has(item) || this.identifiers.has(item.replace(QUALIFIER, '')));
  }
}

/** An id such as `jlindqvist` or `u48213` is no ordinary word, so it is sought in running text too. */
function isUnmistakable(id: string, surnames: readonly string[]): boolean {
  const holdsSurname = surnames.some(
    (surname) => surname.length > 4 && id.length > surname.length && anyOf([inAnyLetters(surname)]).test(id),
  );
  return holdsSurname || (id.length > 5 && /\p{L}/u.test(id) && /\d{3}/.test(id));
}
