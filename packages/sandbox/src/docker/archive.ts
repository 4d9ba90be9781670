import { posix } from "node:path";
import type Docker from "dockerode";
import { pack } from "tar-fs";

/** A folder as a tar stream, under `prefix`, owned by root and readable by all. */
export function packFolder(folder: string, prefix = "", ignore?: (path: string) => boolean): NodeJS.ReadableStream {
  return pack(folder, {
    ignore,
    map: (header) =>
      Object.assign(header, {
        name: posix.join(prefix, header.name),
        uid: 0,
        gid: 0,
        mode: header.mode | (header.mode & 0o100 ? 0o055 : 0o044),
      }),
  });
}

/** Streams a host folder to an absolute path in a container. */
export async function putFolder(container: Docker.Container, folder: string, target: string): Promise<void> {
  await container.putArchive(packFolder(folder, target.slice(1)), { path: "/" });
}
