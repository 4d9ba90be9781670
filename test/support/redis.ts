import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { findProgram } from "../../test-support/available.js";
import { tempDir } from "../../test-support/temp-dir.js";

export const REDIS = findProgram("valkey-server", "redis-server");

/** A private server that can be killed and started again on the same port and data. */
export async function startRedis({ durable }: { durable: boolean }) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as { port: number };
  await new Promise((closed) => probe.close(closed));
  const args = [
    "--bind",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--dir",
    tempDir(),
    "--save",
    "",
    ...(durable ? ["--appendonly", "yes", "--appendfsync", "always"] : []),
  ];
  let server;
  async function start() {
    server = spawn(REDIS!, args);
    await new Promise((ready) => server.stdout.on("data", (text) => /Ready to accept/.test(text) && ready(null)));
  }
  await start();
  onTestFinished(() => void server.kill("SIGKILL"));
  return { url: `redis://127.0.0.1:${port}`, start, kill: () => (server.kill("SIGKILL"), once(server, "exit")) };
}
