export * from './details.js';
export type { Edge } from './edge.js';
export { findNode, nearNames, requireNode, searchNodes } from './find.js';
export { historyOf } from './history.js';
export { type Described, describeClaims } from './labels.js';
export { type Lineage, lineageOf } from './lineage.js';
export { type GraphNode, graphNode, nodesNamed } from './nodes.js';
export { type Rollup, rollUp } from './systems.js';
export { View } from './view.js';
