import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { InfrastructureError } from "../../contracts/errors.js";
import { type Checks, MIB, output, python, sh, text } from "./check.js";

export const commandChecks: Checks = {
  async "reports exit codes, signals and both streams"({ sandbox }) {
    const result = await sandbox.run(sh("printf 'a\\377'; printf b >&2; exit 3"));
    assert.deepEqual(
      [result.exitCode, result.signal, [...result.stdout], text(result.stderr)],
      [3, null, [97, 255], "b"],
    );
    const crashed = await sandbox.run(sh("kill -SEGV $$"));
    assert.deepEqual([crashed.exitCode, crashed.signal, crashed.exceeded], [null, "SIGSEGV", null]);
    assert.equal((await sandbox.run({ argv: ["no-such-program"] })).exitCode, 127);
  },

  async "passes arguments, variables and the working folder as they are"({ sandbox }) {
    const command = { argv: ["sh", "-c", 'echo "$1|$2|$X|$PWD"', "sh", "a b", ""], env: { X: "é=$Y" }, cwd: "/tmp" };
    assert.equal(await output(sandbox.run(command)), "a b||é=$Y|/tmp");
    assert.equal(await output(sandbox.run(sh("pwd"))), "/work");
  },

  async "gives stdin from text, from a host file, or empty"({ sandbox, dir }) {
    const [hostFile, bytes] = [join(dir, "input"), randomBytes(3 * MIB)];
    await writeFile(hostFile, bytes);
    assert.ok(bytes.equals((await sandbox.run({ argv: ["cat"], stdin: { hostFile } })).stdout));
    assert.equal((await sandbox.run({ argv: ["true"], stdin: bytes })).exitCode, 0);
    const inputs = ["one", "", undefined, "two"];
    const echoes = await Promise.all(inputs.map((stdin) => output(sandbox.run({ argv: ["cat"], stdin }))));
    assert.deepEqual(echoes, ["one", "", "", "two"]);
  },

  async "talks to a long-lived process while other commands come and go"({ sandbox }) {
    const process = await sandbox.spawn({ argv: ["cat"] });
    process.stdin.write("first");
    await once(process.stdout, "readable");
    assert.equal(String(process.stdout.read()), "first");
    await output(sandbox.run(sh("sleep 100 & true")));
    const bytes = randomBytes(2 * MIB);
    process.stdin.end(bytes);
    assert.ok(bytes.equals(await buffer(process.stdout)));
    assert.equal((await process.result).exitCode, 0);
  },

  async "stops a command on request, and goes on"({ sandbox }) {
    const process = await sandbox.spawn({ argv: ["sleep", "1000"] });
    process.kill();
    assert.equal((await process.result).signal, "SIGKILL");
    await assert.rejects(sandbox.run({ argv: ["sleep", "1000"], signal: AbortSignal.timeout(100) }), {
      name: "TimeoutError",
    });
    assert.equal(await output(sandbox.run(sh("cat /proc/[0-9]*/comm | grep -c sleep; true"))), "0");
  },

  async "fails a command whose sandbox closes, rather than give it a result"({ sandbox }) {
    const refused = assert.rejects(sandbox.run({ argv: ["sleep", "1000"] }), InfrastructureError);
    await Promise.all([sandbox.close(), sandbox.close(), refused]);
    await assert.rejects(sandbox.run({ argv: ["true"] }), InfrastructureError);
  },

  async "joins a pair by pipes, and by nothing else"({ environment }) {
    const pair = await environment.openPair({}, {});
    await pair.second.writeFile("secret", "42");
    const ask = python(
      "import os,stat,sys\nassert stat.S_ISFIFO(os.fstat(0).st_mode) and os.listdir() == []\nn = 0\nfor _ in range(2000): print(n, flush=True); n = int(input())\nsys.stderr.write(str(n))",
    );
    const answer = python("import sys\nfor line in sys.stdin: print(int(line) + 1, flush=True)\nsys.exit(7)");
    const [first, second] = await pair.run(ask, answer);
    assert.deepEqual([text(first.stderr), first.exitCode, second.exitCode], ["2000", 0, 7]);
    const [writer, reader] = await pair.run({ argv: ["yes"] }, { argv: ["true"] });
    assert.deepEqual([writer.signal, reader.exitCode], ["SIGPIPE", 0]);
    await pair.close();
  },

  async "names a tool or a package that it cannot supply"({ sandboxes, environment }) {
    assert.match(environment.toolchain["g++"], /\d+\.\d+/);
    await assert.rejects(sandboxes.prepare({ tools: ["no-such-tool"] }), /no-such-tool/);
    await assert.rejects(
      sandboxes.prepare({ python: { requirements: [], setup: "import no_such_module" } }),
      /no_such_module/,
    );
  },

  async "installs Python requirements, and keeps what their set-up wrote"({ sandboxes }) {
    const setup = "import six, sys; open(sys.prefix + '/note', 'w').write(sys.prefix)";
    const sandbox = await (await sandboxes.prepare({ python: { requirements: ["six==1.16.0"], setup } })).open();
    const code = "import six, sys; print(six.__version__, open(sys.prefix + '/note').read() == sys.prefix)";
    assert.equal(await output(sandbox.run({ argv: ["python", "-c", code] })), "1.16.0 True");
    await sandbox.close();
  },
};
