import { dirname } from "node:path";
import { type PrepareOptions, SkipError } from "@trialyard/core";
import { assetPath, digest, supervisorSources } from "../assets.js";
import { type Driver, SUPERVISOR_PATH } from "../driver.js";
import { buildSupervisor, COMPILE_SUPERVISOR } from "../supervisor/build.js";
import { putFolder } from "./archive.js";
import { defaultImage, findImage, obtainImage, readImageChoice } from "./base-image.js";
import { connect, type Engine } from "./engine.js";
import { launch } from "./launch.js";
import { installPython } from "./python.js";
import { Volumes } from "./volumes.js";
import { deriveImage, type Workshop } from "./workshop.js";

/** The Docker driver, once an engine has answered. `choice` is the user's image, Dockerfile or compose file. */
export async function openDocker(cacheDir: string, choice?: string): Promise<Driver> {
  const chosen = choice ? readImageChoice(choice) : undefined;
  const engine = await connect();
  const volumes = new Volumes(engine);
  return {
    name: "docker",
    async prepare({ image: wanted, python, gpu = false }, options) {
      if (gpu && !engine.hasGpu)
        throw new SkipError("it needs an NVIDIA GPU, and this Docker engine has no nvidia runtime");
      const base = await obtainImage(engine, chosen ?? (wanted ? { image: wanted } : defaultImage()), options);
      const image = `trialyard-environment:${digest(base, python, supervisorSources())}`;
      if (!(await findImage(engine, image))) {
        await deriveImage(engine, { image: base, tag: image, signal: options.signal }, async (workshop) => {
          await installSupervisor(engine, workshop, { ...options, cacheDir });
          if (python) await installPython(workshop, python, { ...options, cacheDir });
        });
      }
      const { Config } = await engine.docker.getImage(image).inspect();
      return {
        identity: digest(base, python),
        path: Config.Env?.find((entry) => entry.startsWith("PATH="))?.slice(5) ?? "/usr/local/bin:/usr/bin:/bin",
        launch: (layouts) => launch({ engine, volumes, image, gpu }, layouts),
      };
    },
    close: engine.cleanUp,
  };
}

async function installSupervisor(
  engine: Engine,
  { container, run }: Workshop,
  options: PrepareOptions & { cacheDir: string },
): Promise<void> {
  await putFolder(container, assetPath("supervisor"), "/trialyard/source");
  try {
    await run("compile the supervisor in the image, which needs gcc", [
      "sh",
      "-c",
      `cd /trialyard/source && ${COMPILE_SUPERVISOR}`,
      "sh",
      SUPERVISOR_PATH,
    ]);
  } catch (error) {
    if (process.platform !== "linux" || process.arch !== engine.architecture) throw error;
    // An image with no compiler can run the host's static build.
    await putFolder(
      container,
      dirname(await buildSupervisor(options.cacheDir, options.signal)),
      dirname(SUPERVISOR_PATH),
    );
  }
}
