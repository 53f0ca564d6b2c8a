export interface SqlToken {
  readonly kind: 'string' | 'number' | 'word' | 'quoted' | 'symbol';
  readonly text: string;
  /** White space or a comment stands before it. */
  readonly spaced: boolean;
}

// Only a lone backslash in quotes is read as standard SQL reads it, since most databases take one as an escape.
const TOKEN = new RegExp(
  [
    String.raw`(\s+|--.*|/\*[^]*?(?:\*/|$)|(?<=(?:^|\n)[ \t]{0,40})(?:# |//).*)`,
    String.raw`('\\'(?!')|'[^'\\]*(?:(?:\\[^]?|'')[^'\\]*)*(?:'|$))`,
    String.raw`(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?![\p{L}\p{N}_]))`,
    String.raw`([\p{L}\p{N}_@#$]+)`,
    '("[^"]*"|`[^`]*`)',
    '<=|>=|<>|!=|::|:=|=>|\\|\\||[^]',
  ].join('|'),
  'gu',
);

/** Splits SQL of any dialect, whether or not it parses, and leaves out its comments. */
export function tokensOf(sql: string): SqlToken[] {
  const tokens: SqlToken[] = [];
  let spaced = false;
  for (const [text, blank, string, number, word, quoted] of sql.matchAll(TOKEN)) {
    if (blank === undefined) {
      const kind = string ? 'string' : number ? 'number' : word ? 'word' : quoted ? 'quoted' : 'symbol';
      tokens.push({ kind, text, spaced });
    }
    spaced = blank !== undefined;
  }
  return tokens;
}

export function textOfTokens(tokens: readonly SqlToken[]): string {
  return tokens.map(({ text, spaced }, index) => (spaced && index > 0 ? ` ${text}` : text)).join('');
}
