export { exportModel, listModels, type ModelSummary } from './export.js';
export { modelJsonSchema } from './model-schema.js';
export { Modeling, type ModelResult } from './modeling.js';
export { MAX_MODEL_CHARACTERS, parseModel } from './parse.js';
