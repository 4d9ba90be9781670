export * from "./judging.js";
