export { eventsOf } from './events.js';
export { type Facet, facetsOf } from './facets.js';
export { type RunRecord, runsOfJob } from './runs.js';
export { facetKeysOf } from './latest-facets.js';
export { runsOfEdge } from './edge-runs.js';
