import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { type Checks, output, python, sh } from "./check.js";

export const isolationChecks: Checks = {
  async "hides the host's files and variables"({ environment, dir }) {
    await writeFile(join(dir, "secret"), "x");
    process.env.TRIALYARD_CONFORMANCE_SECRET = "not-for-the-sandbox";
    const sandbox = await environment.open().finally(() => delete process.env.TRIALYARD_CONFORMANCE_SECRET);
    assert.notEqual((await sandbox.run({ argv: ["cat", join(dir, "secret")] })).exitCode, 0);
    const seen = await output(sandbox.run(sh("env; cat /proc/*/environ 2>/dev/null; true")));
    assert.match(seen, /USER=/);
    assert.doesNotMatch(seen, /not-for-the-sandbox/);
    await sandbox.close();
  },

  async "has no network"({ sandbox }) {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as { port: number };
    const code = `import socket; print(socket.socket().connect_ex(('127.0.0.1', ${port})) != 0)`;
    assert.equal(await output(sandbox.run(python(code))).finally(() => server.close()), "True");
    assert.equal(await output(sandbox.run(sh("tail -n +2 /proc/net/route"))), "");
  },

  async "grants no privileges"({ sandbox }) {
    assert.match(await output(sandbox.run(sh("cat /proc/self/status"))), /CapEff:\s+0+\n[\s\S]*NoNewPrivs:\s+1/);
    assert.equal(
      await output(sandbox.run(python("import ctypes; print(ctypes.CDLL(None).unshare(0x10000000))"))),
      "-1",
    );
  },

  async "leaves no process behind a command"({ sandbox }) {
    await output(sandbox.run(sh("setsid sleep 1000 & (sleep 1000 &) ; true")));
    await sandbox.run(sh("setsid sleep 1000 & sleep 1000", { limits: { wallMs: 200 } }));
    assert.equal(await output(sandbox.run(sh("cat /proc/[0-9]*/comm | grep -c sleep; true"))), "0");
  },

  async "still gives a result for a command that turns on its parent"({ sandbox }) {
    const code =
      "import os, resource\nfor attack in (lambda: os.kill(os.getppid(), 9), lambda: os.kill(os.getppid(), 19), lambda: resource.prlimit(os.getppid(), resource.RLIMIT_NOFILE, (0, 0))):\n  try: attack()\n  except OSError: pass\nraise SystemExit(5)";
    assert.equal((await sandbox.run(python(code))).exitCode, 5);
    assert.equal(await output(sandbox.run(sh("echo alive"))), "alive");
  },
};
