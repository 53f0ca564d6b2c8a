export { maskBody } from './bodies.js';
export { kindUnder, maskTexts } from './json.js';
export type { Span as TextSpan } from './passage.js';
export { maskName, maskText, replaceSpans, secretsIn } from './text.js';
