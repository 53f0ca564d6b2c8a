export * from './gate.js';
export * from './keys.js';
