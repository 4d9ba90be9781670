/** The right to one request. */
export interface Permit {
  /** The provider answered. */
  succeeded(): void;
  /** The provider refused for going too fast. */
  throttled(): void;
  release(): void;
}

/** Bounds the requests in flight as TCP does: a rate limit halves the bound, and a round of successes adds one. */
export class ConnectionGate {
  readonly #max: number;
  readonly #waiting = new Set<() => void>();
  #limit: number;
  #active = 0;
  #cuts = 0;

  constructor(max: number) {
    this.#max = max;
    this.#limit = max;
  }

  /** Waits its turn. Rejects with the signal's reason. */
  async acquire(signal?: AbortSignal): Promise<Permit> {
    signal?.throwIfAborted();
    if (this.#waiting.size === 0 && this.#hasRoom()) this.#active++;
    else await this.#wait(signal);
    const cutsAtStart = this.#cuts;
    return {
      succeeded: () => {
        this.#limit = Math.min(this.#max, this.#limit + 1 / this.#limit);
      },
      throttled: () => {
        // Requests that were sent together are refused together, and count as one refusal.
        if (cutsAtStart !== this.#cuts) return;
        this.#cuts++;
        this.#limit = Math.max(1, this.#limit / 2);
      },
      release: () => {
        this.#active--;
        for (const admit of this.#waiting) {
          if (!this.#hasRoom()) break;
          admit();
        }
      },
    };
  }

  #hasRoom(): boolean {
    return this.#active + 1 <= this.#limit;
  }

  #wait(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const abandon = (): void => {
        this.#waiting.delete(admit);
        reject(signal?.reason);
      };
      const admit = (): void => {
        this.#waiting.delete(admit);
        signal?.removeEventListener("abort", abandon);
        this.#active++;
        resolve();
      };
      this.#waiting.add(admit);
      signal?.addEventListener("abort", abandon, { once: true });
    });
  }
}
