export { SqlInference } from './inference.js';
