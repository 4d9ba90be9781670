import { availableParallelism } from "node:os";

/** Runs work once enough cores are free. It must not be nested. */
export type CoreGate = <T>(cores: number | "all", signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** A gate over `total` cores. It serves in order of arrival, so that a request for all of them is not starved. */
export function createCoreGate(total: number): CoreGate {
  const queue: { cores: number; admit(): void }[] = [];
  let free = total;

  function admitWaiting(): void {
    for (let next = queue[0]; next && next.cores <= free; next = queue[0]) {
      queue.shift();
      free -= next.cores;
      next.admit();
    }
  }

  function acquire(cores: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const withdraw = (): void => {
        queue.splice(queue.indexOf(request), 1);
        reject(signal.reason);
        // Later, so that others who wait on the same signal withdraw first.
        queueMicrotask(admitWaiting);
      };
      const request = {
        cores,
        admit(): void {
          signal.removeEventListener("abort", withdraw);
          resolve();
        },
      };
      signal.addEventListener("abort", withdraw, { once: true });
      queue.push(request);
      admitWaiting();
    });
  }

  return async (wanted, signal, work) => {
    signal.throwIfAborted();
    const cores = wanted === "all" ? total : Math.min(wanted, total);
    await acquire(cores, signal);
    try {
      return await work();
    } finally {
      free += cores;
      admitWaiting();
    }
  };
}

/** The cores of this machine. */
export const CORES = availableParallelism();

/** The gate for all judging in this process, so that scores do not depend on how many episodes run at once. */
export const withCores: CoreGate = createCoreGate(CORES);
