export * from './details.js';
export { blindSpotsAmong, type FoundBlindSpot } from './blind-spots.js';
export type { Connection } from './dataset-graph.js';
export { type Edge, standingOf } from './edge.js';
export { MAX_EDGES, perView, View } from './view.js';
export { ancestorsOf, childrenOf, parentOf } from './hierarchy.js';
export { asSpelled, findNode, nearNames, requireDataset, requireNode, searchNodes } from './find.js';
export { edgesOwnedBy } from './estate.js';
export { knownFieldsOf } from './known-fields.js';
export { historyOf } from './history.js';
export { type Described, describeClaims } from './labels.js';
export {
  aliasesOf,
  byName,
  type GraphNode,
  graphNode,
  isFolderOf,
  nodesNamed,
  nodesOfPlaces,
  nodesWithIds,
  placeOfNode,
  titleOf,
  wholeOf,
} from './nodes.js';
export { droppedAt } from './dropped.js';
export { isMadeByRename, lastingRenamesOf } from './renames.js';
export { replacesByNode } from './respelled-writes.js';
export { everywhere } from './everywhere.js';
export { citationsBehind, type EdgeEvidence, evidenceOf } from './edge-evidence.js';
export { type GraphChange, timelineOf } from './timeline.js';
export {
  FieldGraph,
  indexKeyOf,
  isCoarseOn,
  meets,
  mappingsOn,
  outermost,
  type Stride,
} from './field-graph.js';
export { areRelated, areRelatedInAnyCase, type Place, placeOf } from './place.js';
export { type Arrival, arrivalBy, continues, Stepper, visitOf } from './stepper.js';
export { type Lineage, type LineageQuestion, lineageOf, lineageOfAll } from './lineage.js';
export { explainsValue } from './walk.js';
export { type Rollup, rollUp } from './systems.js';
export { type CalculationHistory, calculationsOn, describeUnplaced } from './calculations.js';
export { type CalculationVersion, isFromEvents, logicOf, versionsAt } from './calculation-versions.js';
export { calculationsOf, type TracedCalculation } from './traced-calculations.js';
