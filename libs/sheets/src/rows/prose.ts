// What people write between and under their rows. Reports and their lines have long names too, so length alone says nothing.

const FOOTER = new RegExp(
  `^(${[
    String.raw`((grand|sub) ?)?totals?( (rows|records|count|mappings|fields|columns|tables))?:? ?[\d,.]*`,
    String.raw`[\d,.]+ (rows?|records?|mappings)\b.*`,
    String.raw`[-=*~#.\x60]{3,}`,
    String.raw`page \d+( ?(of|/) ?\d+)?`,
    String.raw`[-*=\s]*end of (the )?(report|file|list|sheet|table|document|data|mappings?)[-*=.\s]*`,
    String.raw`(prepared|approved|reviewed|checked|signed( off)?|created|updated|generated|printed|exported) (by|on|at)\b.*`,
    String.raw`last (updated?|modified|reviewed)\b.*`,
    String.raw`(strictly |company )?confidential( .*)?|(for )?internal use\b.*|(©|\(c\)|copyright) .*|version \d[\d.]*`,
  ].join('|')})$`,
  'is',
);
const LABELLED =
  /^(\*+|#|\/\/|--) \S|^(notes?|nb|n\.b\.|todo|comments?|remarks?|legend|sources?|author): |\p{L}:$/iu;
const SENTENCE_END = /\p{L}{4}[.!?]$/u;
const VERB =
  /^see | (is|are|was|were|be|been|has|have|will|should|must|see|does|needed|please) |^(please|this|these) /i;

/** Such as "Total", "Page 2 of 3" or "Approved by". A field may well be named so, and a table hardly. */
export const isFooter = (text: string): boolean => text.length < 200 && FOOTER.test(text);

export function isProse(text: string): boolean {
  if (!/[ :]/.test(text)) return false;
  const isLong = text.split(' ', 4).length > 3;
  return LABELLED.test(text) || (isLong && (SENTENCE_END.test(text) || VERB.test(text)));
}
