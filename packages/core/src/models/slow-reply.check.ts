import { expect, test } from "vitest";
import { startScriptedServer } from "../testing/index.js";
import { createModel } from "./index.js";

test("a reply that takes over 300 s arrives, and is asked for once", async () => {
  const server = await startScriptedServer([{ text: "At last.", delayMs: 310_000 }]);
  const { policy } = await createModel({ name: "openai-compatible/m", baseUrl: server.url });
  const { message } = await policy({ messages: [{ role: "user", text: "Think." }], tools: [] });
  expect([message.text, server.requests.length]).toEqual(["At last.", 1]);
  await server.close();
});
