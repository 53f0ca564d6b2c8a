export * from './event.js';
export * from './event-splitter.js';
