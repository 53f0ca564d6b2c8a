import { getOrCreate } from '#model';
import { MAX_TOKENIZED_CHARACTERS, type SqlToken, tokensOf } from '#openlineage';

const BEFORE_A_TABLE = /^(from|join|into|update|table|using|merge|,)$/;
/** These letters belong to the string after them, as in N'text'. */
const STRING_PREFIX = /^[nebxr]$/;

/** Writes SQL that is not split by field in one layout and letter case, with its tables' aliases numbered. */
export function wholeTextOf(masked: string): string {
  if (masked.length > MAX_TOKENIZED_CHARACTERS) return masked;
  const tokens = tokensOf(masked).map((token) =>
    token.kind === 'word' ? { ...token, text: token.text.toLowerCase() } : token,
  );
  while (tokens.at(-1)?.text === ';') tokens.pop();
  const text = (index: number): string => tokens[index]?.text ?? '';
  const qualifies = (index: number): boolean => text(index + 1) === '.' && text(index - 1) !== '.';
  const qualifiers = new Set(tokens.flatMap((token, index) => (qualifies(index) ? token.text : [])));
  const followsTable = (index: number): boolean => {
    let start = text(index - 1) === 'as' ? index - 2 : index - 1;
    if (text(start) === ')') return true;
    while (text(start - 1) === '.') start -= 2;
    return BEFORE_A_TABLE.test(text(start - 1)) && !BEFORE_A_TABLE.test(text(start));
  };
  const defines = ({ kind, text: word }: SqlToken, index: number): boolean =>
    kind === 'word' &&
    qualifiers.has(word) &&
    ![text(index - 1), text(index + 1)].includes('.') &&
    followsTable(index);
  const aliases = new Map<string, string>();
  for (const token of tokens.filter(defines)) getOrCreate(aliases, token.text, () => `t${aliases.size + 1}`);
  return tokens
    .map((token, index) => {
      const next = tokens[index + 1];
      if (token.text === 'as' && next && defines(next, index + 1)) return '';
      const word = ((qualifies(index) || defines(token, index)) && aliases.get(token.text)) || token.text;
      const isPrefixed = token.kind === 'string' && STRING_PREFIX.test(text(index - 1));
      const isTight = index === 0 || isPrefixed || /^[,.);]$/.test(word) || /^[(.]$/.test(text(index - 1));
      return isTight ? word : ` ${word}`;
    })
    .join('');
}
