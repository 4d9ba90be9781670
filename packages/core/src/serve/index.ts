export { type ServeOptions, serveEnvironment } from "./serve-environment.js";
