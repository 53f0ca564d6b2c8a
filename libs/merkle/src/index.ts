export * from './base64.js';
export * from './checkpoint.js';
export * from './keys.js';
export * from './note.js';
export * from './proofs.js';
export * from './tree.js';
