import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { buildOnce, type PrepareOptions, type SandboxNeeds } from "@trialyard/core";
import { digest } from "../assets.js";
import { PYTHON_PREFIX } from "../driver.js";
import { sandboxFault } from "../fault.js";
import { runOnHost } from "../host-program.js";

/** The system's own, since that is the one whose files a sandbox sees. */
export const SYSTEM_PYTHON = "/usr/bin/python3";

/** Builds a virtual environment once, and gives its host folder. */
export async function buildPython(
  { requirements, setup }: NonNullable<SandboxNeeds["python"]>,
  { cacheDir, signal, progress }: PrepareOptions & { cacheDir: string },
): Promise<string> {
  if (!existsSync(SYSTEM_PYTHON))
    throw sandboxFault(`${SYSTEM_PYTHON} is missing (Debian: sudo apt-get install python3-venv)`);
  return buildOnce({
    dir: join(cacheDir, "sandbox/python", digest(realpathSync(SYSTEM_PYTHON), requirements, setup)),
    signal,
    async build(staging) {
      // Installers write the environment's path into it, so it is built where sandboxes will find it.
      const host = readdirSync("/").flatMap((name) => ["--dev-bind-try", `/${name}`, `/${name}`]);
      const inPlace = [
        "bwrap",
        "--die-with-parent",
        "--unshare-pid",
        ...host,
        "--proc",
        "/proc",
        "--bind",
        staging,
        PYTHON_PREFIX,
      ];
      const readableByAll = ["sh", "-c", `umask 022 && chmod 755 ${PYTHON_PREFIX} && exec "$@"`, "sh"];
      const run = (purpose: string, ...argv: string[]): Promise<string> =>
        runOnHost([...inPlace, ...readableByAll, ...argv], { purpose, signal });
      const python = `${PYTHON_PREFIX}/bin/python`;
      const pip = requirements.length > 0 ? [] : ["--without-pip"];
      await run(
        "make a Python environment (Debian: sudo apt-get install python3-venv)",
        SYSTEM_PYTHON,
        "-I",
        "-m",
        "venv",
        ...pip,
        PYTHON_PREFIX,
      );
      if (requirements.length > 0) {
        progress?.(`installing Python packages, once: ${requirements.join(" ")}`);
        await run(
          `install ${requirements.join(" ")}`,
          python,
          "-I",
          "-m",
          "pip",
          "install",
          "--quiet",
          "--no-input",
          "--disable-pip-version-check",
          "--",
          ...requirements,
        );
      }
      if (setup) await run(`set up ${requirements.join(" ")}`, python, "-I", "-c", setup);
    },
  });
}
