export { createModel } from "./create-model.js";
export type { ModelOptions } from "./model-options.js";
