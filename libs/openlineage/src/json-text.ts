const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];

/** The index just past the string whose opening quote is at `start`, or the text's length if it never closes. */
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text.charCodeAt(quote - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** Calls back with each bracket and comma outside strings and the depth after it, until told to stop. */
function scan(text: string, visit: (code: number, index: number, depth: number) => boolean): void {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index) - 1;
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      if (!visit(code, index, ++depth)) return;
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (!visit(code, index, --depth)) return;
    } else if (code === COMMA && !visit(code, index, depth)) return;
  }
}

/** Counts no further than `enough`. */
function countOf(char: string, text: string, enough: number): number {
  let count = 0;
  for (let at = text.indexOf(char); at >= 0 && count < enough; at = text.indexOf(char, at + 1)) count++;
  return count;
}

export function nestsDeeperThan(text: string, limit: number): boolean {
  // Most events have too few brackets, and counting is much quicker than following strings.
  if (countOf('{', text, limit + 1) + countOf('[', text, limit + 1) <= limit) return false;
  let deepest = 0;
  scan(text, (_code, _index, depth) => (deepest = depth) <= limit);
  return deepest > limit;
}

/** Of all its arrays and objects, where an empty one counts as having one. */
export function hasMoreItemsThan(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  let items = 0;
  scan(text, (code) => code === CLOSE_OBJECT || code === CLOSE_ARRAY || ++items <= limit);
  return items > limit;
}

/**
 * The text of each element of a JSON array, up to a limit. Parsing and printing them again would round 64-bit numbers,
 * such as snapshot ids, and events are kept as they came. `isWhole` says that it is a closed list of objects.
 */
export function elementsOf(array: string, limit: number): { elements: string[]; isWhole: boolean } {
  const elements: string[] = [];
  let isWhole = false;
  let areObjects = true;
  let start = array.indexOf('[') + 1;
  scan(array, (code, index, depth) => {
    if (depth > 1 || (depth === 1 && code !== COMMA)) return true;
    const element = array.slice(start, index).trim();
    if (element !== '') elements.push(element);
    areObjects &&= element.startsWith('{') && element.endsWith('}');
    isWhole = areObjects && code === CLOSE_ARRAY && array.slice(index + 1).trim() === '';
    start = index + 1;
    return depth === 1 && elements.length < limit;
  });
  return { elements, isWhole };
}

/** A double holds any number of up to 15 digits exactly. */
const LONG_NUMBER = /\d[\d.]{15}/;

/** The numbers of valid JSON that may have more digits than a double holds, as they are written. */
export function longNumbersIn(text: string): string[] {
  return findLongNumbers(text).map(([number]) => number);
}

/** Parses valid JSON. A whole number that a double would round, such as a snapshot id, becomes a text of its digits. */
export function parseKeepingDigits(text: string): unknown {
  let quoted = '';
  let from = 0;
  for (const { 0: number, index } of findLongNumbers(text)) {
    if (!/^-?\d+$/.test(number) || Number.isSafeInteger(Number(number))) continue;
    quoted += `${text.slice(from, index)}"${number}"`;
    from = index + number.length;
  }
  return JSON.parse(quoted + text.slice(from));
}

function findLongNumbers(text: string): RegExpExecArray[] {
  if (!LONG_NUMBER.test(text)) return [];
  const numbers: RegExpExecArray[] = [];
  const token = /"|-?\d[\d.eE+-]*/g;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index);
    else if (LONG_NUMBER.test(match[0])) numbers.push(match);
  }
  return numbers;
}
