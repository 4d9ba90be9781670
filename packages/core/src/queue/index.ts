export { connectQueue } from "./connect-queue.js";
export type { QueueOptions } from "./server.js";
export { type RunParts, startWorker, type WorkerOptions } from "./start-worker.js";
