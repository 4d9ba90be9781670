import assert from "node:assert/strict";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Checks, output, sh, text } from "./check.js";

export const fileChecks: Checks = {
  async "keeps files between commands, and apart from other sandboxes"({ sandbox, environment }) {
    await sandbox.writeFile("a/b/main.cpp", '#include <cstdio>\nint main() { puts("héllo"); }');
    await output(sandbox.run(sh("g++ a/b/main.cpp -o /tmp/main")));
    await output(sandbox.run(sh("/tmp/main > out")));
    assert.equal(text(await sandbox.readFile("out")), "héllo\n");
    assert.equal(text(await sandbox.readFile("/work/out", { maxBytes: 1 })), "h");
    const other = await environment.open();
    assert.equal(await output(other.run(sh("ls -A /work /tmp | grep -v : ; true"))), "");
    await other.close();
  },

  async "copies folders in and files out, with their execute bits"({ sandbox, dir }) {
    await mkdir(join(dir, "tree/empty"), { recursive: true });
    await writeFile(join(dir, "tree/run"), "#!/bin/sh\necho ran", { mode: 0o700 });
    await sandbox.copyIn(join(dir, "tree"), "copy");
    assert.equal(await output(sandbox.run(sh("test -d copy/empty && copy/run"))), "ran");
    await sandbox.copyOut("copy/run", join(dir, "back"));
    assert.match(await readFile(join(dir, "back"), "utf8"), /echo ran/);
    assert.ok((await stat(join(dir, "back"))).mode & 0o100);
    await assert.rejects(sandbox.copyIn(join(dir, "absent"), "x"), /absent/);
  },

  async "reads regular files in writable folders, and nothing else"({ sandbox, dir }) {
    await output(sandbox.run(sh("mkdir d && echo x > d/f && ln -s d/f link && ln -s d via && mkfifo fifo")));
    for (const path of ["absent", "d", "link", "via/f", "fifo", "/usr/bin/env", "../usr/bin/env", "d/f\0"]) {
      assert.equal(await sandbox.readFile(path), undefined, path);
    }
    await assert.rejects(sandbox.copyOut("link", join(dir, "out")));
    await sandbox.writeFile("link", "new");
    assert.equal(text(await sandbox.readFile("d/f")), "x\n");
  },

  async "mounts folders read-only, private ones too"({ environment, dir }) {
    await writeFile(join(dir, "data"), "given", { mode: 0o600 });
    const sandbox = await environment.open({
      mounts: [{ source: dir, target: "/deep/in/data" }],
      writable: ["/deep/out"],
    });
    assert.equal(await output(sandbox.run(sh("cat /deep/in/data/data; echo; pwd; touch mine"))), "given\n/deep/out");
    for (const path of ["/deep/in/data/data", "/deep/in/data/new", "/new", "/usr/bin/new"]) {
      assert.notEqual((await sandbox.run(sh(`echo x > ${path}`))).exitCode, 0, path);
    }
    await sandbox.close();
  },
};
