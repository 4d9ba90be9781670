import { rm } from "node:fs/promises";
import { join } from "node:path";
import { buildOnce, errorMessage, type PrepareOptions, type SandboxNeeds } from "@trialyard/core";
import { digest } from "../assets.js";
import { PYTHON_PREFIX } from "../driver.js";
import { runOnHost } from "../host-program.js";
import { putFolder } from "./archive.js";
import type { Workshop } from "./workshop.js";

const PYTHON = `${PYTHON_PREFIX}/bin/python`;
const WHEELS = "/trialyard/wheels";
const DESCRIBE = "import platform as p; print('.'.join(p.python_version_tuple()[:2]), p.machine(), p.libc_ver()[1])";

/** Makes the Python environment in an image under construction. */
export async function installPython(
  { container, run }: Workshop,
  { requirements, setup }: NonNullable<SandboxNeeds["python"]>,
  options: PrepareOptions & { cacheDir: string },
): Promise<void> {
  const target = await run("find python3 in the image", ["python3", "-c", DESCRIBE]);
  // The image's own packages stay in sight, since a user's image is chosen for them.
  await run("make a Python environment in the image", [
    "python3",
    "-m",
    "venv",
    "--without-pip",
    "--system-site-packages",
    PYTHON_PREFIX,
  ]);
  const listed = requirements.join(" ");
  if (requirements.length > 0) {
    options.progress?.(`installing Python packages, once: ${listed}`);
    const install = ["install", "--quiet", "--disable-pip-version-check"];
    // The host goes first: it has the user's mirrors and proxies, and the engine may have no network at all.
    const wheels = await downloadWheels(requirements, target, options).catch((error: unknown) => ({ error }));
    options.signal?.throwIfAborted();
    if (typeof wheels === "string") {
      await putFolder(container, wheels, WHEELS);
      const script = `${PYTHON} "$(ls ${WHEELS}/pip-*.whl)/pip" "$@" && rm -r ${WHEELS}`;
      await run(`install ${listed}`, [
        "sh",
        "-c",
        script,
        "sh",
        ...install,
        "--no-index",
        "--find-links",
        WHEELS,
        "--",
        ...requirements,
      ]);
    } else {
      const script = `${PYTHON} -m ensurepip --default-pip && ${PYTHON} -m pip "$@"`;
      await run(`install ${listed} on the host (${errorMessage(wheels.error)}) or in the image`, [
        "sh",
        "-c",
        script,
        "sh",
        ...install,
        "--retries",
        "1",
        "--",
        ...requirements,
      ]);
    }
  }
  if (setup) await run(`set up ${listed}`, [PYTHON, "-c", setup]);
}

/** Fetches wheels for the image's Python, and pip itself, which the image may lack. */
function downloadWheels(
  requirements: string[],
  target: string,
  { cacheDir, signal }: PrepareOptions & { cacheDir: string },
): Promise<string> {
  const [version, machine, glibc = ""] = target.trim().split(" ");
  const minor = Number(glibc.split(".")[1] ?? 0);
  const tags =
    minor > 0
      ? ["manylinux2014", ...Array.from({ length: minor - 4 }, (_, n) => `manylinux_2_${n + 5}`)]
      : ["musllinux_1_1", "musllinux_1_2"];
  return buildOnce({
    dir: join(cacheDir, "sandbox/wheels", digest(target, requirements)),
    signal,
    async build(staging) {
      const [purpose, tools] = ["download wheels", join(staging, "tools")];
      await runOnHost(["python3", "-m", "venv", tools], { purpose, signal });
      const platforms = tags.flatMap((tag) => ["--platform", `${tag}_${machine}`]);
      const download = [
        "download",
        "--quiet",
        "--only-binary=:all:",
        "--python-version",
        version,
        ...platforms,
        "--dest",
        staging,
      ];
      await runOnHost([join(tools, "bin/python"), "-m", "pip", ...download, "--", "pip", ...requirements], {
        purpose,
        signal,
      });
      await rm(tools, { recursive: true });
    },
  });
}
