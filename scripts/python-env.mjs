import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { buildOnce, defaultCacheDir } from "@trialyard/core";

/**
 * A cached host Python with these pip requirements, for linters, peers and other tools of development.
 * The environment is moved after it is built, so start its programs with `python -m`.
 * @param {string[]} requirements
 * @param {string} [python] the interpreter to base it on
 * @returns {Promise<string>} the path of its interpreter
 */
export async function pythonWith(requirements, python = "python3") {
  const root = join(defaultCacheDir(), "development");
  const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  // uv installs large environments many times faster than pip.
  const installer = await buildOnce({
    dir: join(root, "uv"),
    async build(dir) {
      run("python3", "-m", "venv", dir);
      run(join(dir, "bin/python"), "-m", "pip", "install", "--quiet", "uv");
    },
  });
  const uv = (...args) => run(join(installer, "bin/uv"), "--quiet", ...args);
  const key = createHash("sha256").update(run(python, "-VV")).update(requirements.join("\n")).digest("hex");
  const environment = await buildOnce({
    dir: join(root, key.slice(0, 16)),
    async build(dir) {
      run(python, "-m", "venv", "--without-pip", dir);
      uv("pip", "install", "--python", join(dir, "bin/python"), ...requirements);
    },
  });
  return join(environment, "bin/python");
}
