export { exportModel, listModels, type ModelSummary } from './export.js';
export { modelJsonSchema } from './model-schema.js';
export { Modeling, type ModelResult } from './modeling.js';
export { parseModel } from './parse.js';
export { stitch, type Stitching } from './stitch.js';
