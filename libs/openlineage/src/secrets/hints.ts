/** Five bits of a character tell the letters apart, and are the same in either case. */
const next = (hash: number, code: number): number => ((hash << 5) | (code & 31)) & 0x7fff;

/**
 * Tells whether a text matches any of many patterns, in any letter case. Every event is searched so, and one regular
 * expression of them all takes three times as long. Each pattern begins with three plain characters, and is tried only
 * where those stand.
 */
export class Hints {
  /** For each hash of three characters, the number of its pattern, counted from 1. */
  private readonly table = new Uint8Array(0x8000);
  private readonly patterns: RegExp[] = [];

  constructor(sources: readonly string[]) {
    for (const source of sources) {
      const start = /^(?:[\w -]|\\\.){3}(?![?*{])/.exec(source)?.[0].replaceAll('\\', '');
      if (start === undefined)
        throw new Error(`The hint ${source} does not begin with three plain characters`);
      const hash = Buffer.from(start).reduce(next, 0);
      const number = this.table[hash] || this.patterns.length + 1;
      const earlier = this.patterns[number - 1];
      this.patterns[number - 1] = new RegExp(earlier ? `${earlier.source}|${source}` : source, 'iy');
      this.table[hash] = number;
    }
  }

  test(text: string): boolean {
    const { table, patterns } = this;
    let hash = 0;
    for (let at = 0; at < text.length; at++) {
      hash = next(hash, text.charCodeAt(at));
      const number = table[hash];
      const pattern = number ? patterns[number - 1] : undefined;
      if (!pattern) continue;
      pattern.lastIndex = at - 2;
      if (pattern.test(text)) return true;
    }
    return false;
  }
}
