import { randomBytes } from "node:crypto";
import { errorMessage, processMark, processState } from "@trialyard/core";
import Docker from "dockerode";
import { sandboxFault } from "../fault.js";

const OWNER_LABEL = "trialyard.owner";

/** A Docker engine, and the labels of all that one provider makes there. */
export interface Engine {
  docker: Docker;
  /** As Node names it. */
  architecture: string;
  hasGpu: boolean;
  labels: Record<string, string>;
  /** Removes every container and volume with these labels. */
  cleanUp(): Promise<void>;
}

/** Connects as the `docker` command does, by `DOCKER_HOST`, and removes what dead processes have left. */
export async function connect(): Promise<Engine> {
  const docker = new Docker();
  const info = await docker.info().catch((error: unknown) => {
    throw sandboxFault(`no Docker engine answers (${errorMessage(error)}); start one, or set DOCKER_HOST`, error);
  });
  await removeOwned(docker, (owner) => processState(owner.split(".")[0]) === "dead");
  const self = `${processMark()}.${randomBytes(4).toString("hex")}`;
  return {
    docker,
    architecture: info.Architecture === "x86_64" ? "x64" : "arm64",
    hasGpu: "nvidia" in (info.Runtimes ?? {}),
    labels: { [OWNER_LABEL]: self },
    cleanUp: () => removeOwned(docker, (owner) => owner === self),
  };
}

/** Removes a container, which may be gone or on its way out already. */
export async function removeContainer(container: Docker.Container): Promise<void> {
  await container
    .remove({ force: true, v: true })
    .catch(() => container.wait({ condition: "removed" }).catch(() => {}));
}

async function removeOwned(docker: Docker, chosen: (owner: string) => boolean): Promise<void> {
  const filters = { label: [OWNER_LABEL] };
  const isChosen = ({ Labels }: { Labels: Record<string, string> }): boolean => chosen(Labels[OWNER_LABEL]);
  const containers = (await docker.listContainers({ all: true, filters })).filter(isChosen);
  await Promise.all(containers.map(({ Id }) => removeContainer(docker.getContainer(Id))));
  const volumes = ((await docker.listVolumes({ filters })).Volumes ?? []).filter(isChosen);
  // Another process may be sweeping too.
  await Promise.allSettled(volumes.map(({ Name }) => docker.getVolume(Name).remove()));
}
