export { type OpenLineageQuestion, openLineageEvents } from './openlineage-export.js';
