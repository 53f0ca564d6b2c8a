/** The encoding that a file's byte order mark names, else UTF-8. */
export function ownEncodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Null where the bytes are not valid in that encoding. */
export function decoded(bytes: Uint8Array, encoding: string): string | null {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** `File.text` would misread UTF-16, and pass over bytes that are not UTF-8. */
export async function textOf(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = ownEncodingOf(bytes);
  const text = decoded(bytes, encoding);
  if (text !== null) return text;
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  const line = lines.findIndex((one) => one.includes('\uFFFD')) + 1;
  throw new Error(
    `${file.name}: line ${line} is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`,
  );
}
