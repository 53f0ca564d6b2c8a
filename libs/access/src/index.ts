export * from './gate.js';
export * from './keys.js';
export * from './caller.js';
