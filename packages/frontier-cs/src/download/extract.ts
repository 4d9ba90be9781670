import { extract } from "tar";

/**
 * Unpacks a `.tar.gz` without its top folder, keeping the files that `wanted` picks. Links are left out, and a path
 * that leaves the folder is an error, so an archive can write nowhere else.
 */
export async function extractArchive(file: string, into: string, wanted: RegExp): Promise<void> {
  let stray: string | undefined;
  await extract({
    file,
    cwd: into,
    strip: 1,
    strict: true,
    preserveOwner: false,
    filter(path, entry) {
      if (path.startsWith("/") || path.split(/[\\/]/).includes("..")) stray ??= path;
      return !stray && "type" in entry && entry.type === "File" && wanted.test(path.replace(/^[^/]*\//, ""));
    },
  });
  if (stray) throw new Error(`it holds the path ${stray}, which leads out of its folder`);
}
