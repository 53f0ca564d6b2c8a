export const FONT = "'Inter Variable', Inter, Helvetica, Arial, sans-serif";

const ruler = new OffscreenCanvas(1, 1).getContext('2d');

export interface Type {
  readonly size: number;
  readonly weight: number;
}

export function widthOf(text: string, { size, weight }: Type): number {
  if (!ruler) return text.length * size * 0.6;
  ruler.font = `${weight} ${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

/** More than any line holds, so that a very long name is measured quickly. */
const LONGEST = 200;

function fitting(letters: readonly string[], width: number, type: Type): number {
  let [low, high] = [1, Math.min(letters.length, LONGEST)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (widthOf(letters.slice(0, middle).join(''), type) <= width) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function clipped(text: string, width: number, type: Type): string {
  if (widthOf(text, type) <= width) return text;
  const letters = Array.from(text);
  return `${letters.slice(0, fitting(letters, width - type.size, type)).join('')}…`;
}

/** SVG does not wrap. This breaks after a separator, and keeps the end of a name, which tells most. */
export function wrapped(text: string, width: number, type: Type, most = 3): string[] {
  const lines: string[] = [];
  let rest = Array.from(text);
  while (widthOf(rest.join(''), type) > width) {
    if (lines.length === most - 1) {
      const tail = rest.slice(-fitting(rest.toReversed(), width - type.size, type));
      return [...lines, `…${tail.join('')}`];
    }
    const fits = rest.slice(0, fitting(rest, width, type));
    const breakAfter = (marks: RegExp): number =>
      fits.findLastIndex((one, at) => at > 2 && marks.test(one)) + 1;
    const end = breakAfter(/[./ ]/) || breakAfter(/[:_-]/) || fits.length;
    lines.push(rest.slice(0, end).join(''));
    rest = rest.slice(end);
  }
  return rest.length > 0 ? [...lines, rest.join('')] : lines;
}
