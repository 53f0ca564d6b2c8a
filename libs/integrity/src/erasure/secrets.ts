// What an erasure of secrets looks for is what intake would mask today.
import type { ErasableText } from '#model';
import { kindUnder, maskBody, maskText, maskTexts, spanKeysOf } from '#openlineage';

export function isSecretText({ key, text, holder }: ErasableText): boolean {
  if (key !== 'value') return maskText(text, kindUnder(key)) !== text;
  // A tag's key may say that its value is a secret.
  const tags = JSON.stringify({ tags: [{ ...holder, value: text }] });
  return maskBody(tags) !== tags;
}

export function isSecretInProposal(content: string): boolean {
  const data: unknown = JSON.parse(content);
  return maskTexts(data) !== data;
}

/** A span is indexed by hashes of its datasets' names, which would confirm a guess. Such a body goes whole. */
export function cureOfBody(text: string): 'mask' | 'erase' | null {
  const masked = maskBody(text);
  if (masked === text) return null;
  const keysOf = (body: string): string | undefined => spanKeysOf(JSON.parse(body))?.join();
  return keysOf(masked) === keysOf(text) ? 'mask' : 'erase';
}
