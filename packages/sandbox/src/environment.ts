import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import type { Sandbox, SandboxEnvironment, SandboxNeeds, SandboxSpec } from "@trialyard/core";
import { digest } from "./assets.js";
import { type Launcher, type Layout, PYTHON_PREFIX } from "./driver.js";
import { sandboxFault } from "./fault.js";
import { Channel } from "./supervisor/channel.js";
import { SupervisedSandbox } from "./supervisor/supervised-sandbox.js";

const PROBE = `for tool; do
  if command -v "$tool" >/dev/null; then echo "$("$tool" --version 2>&1 </dev/null | head -n 1)."; else echo; fi
done`;

/** Makes an environment of a driver's launcher, and checks that it has the tools. `open` holds its live sandboxes. */
export async function createEnvironment(
  driver: string,
  launcher: Launcher,
  needs: SandboxNeeds,
  open: Set<Sandbox>,
): Promise<SandboxEnvironment> {
  const PATH = needs.python ? `${PYTHON_PREFIX}/bin:${launcher.path}` : launcher.path;
  const env = { PATH, HOME: "/tmp", USER: "sandbox", LANG: "C.UTF-8" };

  async function start(...specs: SandboxSpec[]): Promise<SupervisedSandbox[]> {
    const layouts = specs.map(toLayout);
    const channels = (await launcher.launch(layouts)).map((transport) => new Channel(transport));
    const sandboxes = channels.map((channel, index) => {
      const { writable } = layouts[index];
      const sandbox: SupervisedSandbox = new SupervisedSandbox(channel, { workDir: writable[0], writable, env }, () =>
        open.delete(sandbox),
      );
      open.add(sandbox);
      return sandbox;
    });
    await Promise.all(channels.map(({ ready }) => ready)).catch(async (error: unknown) => {
      await closeAll(sandboxes);
      throw error;
    });
    return sandboxes;
  }

  const [probe] = await start({});
  const tools = [...(needs.tools ?? []), ...(needs.python ? ["python3"] : [])];
  const toolchain = await readToolchain(probe, tools, driver).finally(() => probe.close());
  return {
    driver,
    fingerprint: `${driver}-${digest(launcher.identity, toolchain)}`,
    toolchain,
    open: async (spec = {}) => (await start(spec))[0],
    async openPair(firstSpec, secondSpec) {
      const [first, second] = await start(firstSpec, secondSpec);
      return {
        first,
        second,
        async run(lead, follow) {
          // One side alone would wait for ever for the other's pipes.
          for (const { signal } of [lead, follow]) signal?.throwIfAborted();
          return Promise.all([first.runLinked(lead, "lead"), second.runLinked(follow, "follow")]);
        },
        close: () => closeAll([first, second]),
      };
    },
  };
}

/** Closes sandboxes side by side. */
export async function closeAll(sandboxes: Iterable<Sandbox>): Promise<void> {
  await Promise.all([...sandboxes].map((sandbox) => sandbox.close()));
}

async function readToolchain(sandbox: Sandbox, tools: string[], driver: string): Promise<Record<string, string>> {
  const { stdout } = await sandbox.run({ argv: ["sh", "-c", PROBE, "sh", ...tools], limits: { wallMs: 120_000 } });
  const lines = new TextDecoder().decode(stdout).split("\n");
  const missing = tools.filter((_, index) => !lines[index]);
  if (missing.length > 0) {
    const advice =
      driver === "docker" ? "use an image that has it" : "install it under /usr/bin, with your system's packages";
    throw sandboxFault(`the ${driver} sandbox lacks ${missing.join(", ")}; ${advice}`);
  }
  return Object.fromEntries(tools.map((tool, index) => [tool, lines[index].slice(0, -1)]));
}

function toLayout({ mounts = [], writable = [] }: SandboxSpec): Layout {
  const absolute = (path: string): string => {
    if (!posix.isAbsolute(path)) throw sandboxFault(`${path} must be an absolute path in the sandbox`);
    return posix.resolve(path);
  };
  return {
    mounts: mounts.map(({ source, target }) => {
      if (!statSync(source, { throwIfNoEntry: false })?.isDirectory())
        throw sandboxFault(`cannot mount ${source}: it is not a folder`);
      return { source: resolve(source), target: absolute(target) };
    }),
    writable: [...new Set([...(writable.length > 0 ? writable : ["/work"]), "/tmp"].map(absolute))],
  };
}
