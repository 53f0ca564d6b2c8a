export * from './assignments.js';
