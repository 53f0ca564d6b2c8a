export * from './calendar.js';
export * from './instant.js';
export * from './period.js';
export * from './splice.js';
