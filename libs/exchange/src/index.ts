export { openLineageEvents } from './openlineage-export.js';
