import { putFolder } from "./archive.js";
import { type Engine, removeContainer } from "./engine.js";

const KEPT_IDLE = 16;

/** Copies of host folders on the engine, which may be another machine. Sandboxes that mount one folder share a copy. */
export class Volumes {
  /** In order of last use. */
  private readonly copies = new Map<string, { name: Promise<string>; users: number }>();

  constructor(private readonly engine: Engine) {}

  /** An empty volume. */
  async create(): Promise<string> {
    const volume = await this.engine.docker.createVolume({ Labels: this.engine.labels });
    // Its types say `Name`, and it has `name`.
    return Reflect.get(volume, "name");
  }

  /** What cannot be removed now goes when the provider closes. */
  async remove(name: string): Promise<void> {
    await this.engine.docker
      .getVolume(name)
      .remove()
      .catch(() => {});
  }

  /** The volume that holds a copy of a folder. Call `release` when done with it, even after a failure. */
  acquire(folder: string, image: string): Promise<string> {
    const copy = this.copies.get(folder) ?? { name: this.fill(folder, image), users: 0 };
    copy.users++;
    this.copies.delete(folder);
    this.copies.set(folder, copy);
    return copy.name;
  }

  async release(folder: string): Promise<void> {
    const copy = this.copies.get(folder);
    if (copy) copy.users--;
    await copy?.name.catch(() => this.copies.delete(folder));
    // Training mounts new worlds without end.
    const stale = [...this.copies].filter(([, { users }]) => users === 0).slice(0, -KEPT_IDLE);
    for (const [key] of stale) this.copies.delete(key);
    await Promise.allSettled(stale.map(async ([, { name }]) => this.remove(await name)));
  }

  private async fill(folder: string, image: string): Promise<string> {
    const { docker, labels } = this.engine;
    const name = await this.create();
    const container = await docker.createContainer({
      Image: image,
      Labels: labels,
      NetworkDisabled: true,
      HostConfig: { Binds: [`${name}:/copy`] },
    });
    await putFolder(container, folder, "/copy").finally(() => removeContainer(container));
    return name;
  }
}
