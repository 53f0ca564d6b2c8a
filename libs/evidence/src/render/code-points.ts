/** Stands for a character that a format cannot hold or show. */
export function codePointsOf(text: string): string {
  return Array.from(
    text,
    (char) => `[U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}]`,
  ).join('');
}
