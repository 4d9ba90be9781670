import type { Sandbox, SandboxEnvironment, SandboxSpec } from "@trialyard/core";

/** Lends sandboxes of one spec, each to one user at a time. Starting one often costs more than the work in it. */
export class SandboxPool {
  private readonly idle: Sandbox[] = [];

  constructor(
    private readonly environment: SandboxEnvironment,
    private readonly spec: SandboxSpec,
  ) {}

  /** Runs `work` in an idle sandbox or a new one. It is lent again only if `keep` trusts the outcome. */
  async lend<T>(work: (sandbox: Sandbox) => Promise<T>, keep: (outcome: T) => boolean): Promise<T> {
    const sandbox = this.idle.pop() ?? (await this.environment.open(this.spec));
    let kept = false;
    try {
      const outcome = await work(sandbox);
      kept = keep(outcome);
      return outcome;
    } finally {
      if (kept) this.idle.push(sandbox);
      else await sandbox.close();
    }
  }

  /** Closes the sandboxes, once all have come back. */
  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((sandbox) => sandbox.close()));
  }
}
