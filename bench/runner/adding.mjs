// A benchmark that costs next to nothing, so that the runner's own cost shows. `adding.py` is the same for Inspect.
import { defineBenchmark } from "@trialyard/core";
import { z } from "zod";

const parameters = (shape) => z.toJSONSchema(z.object(shape));
const tools = [
  { name: "add", description: "Add two numbers.", parameters: parameters({ a: z.int(), b: z.int() }) },
  { name: "submit", description: "Submit the answer.", parameters: parameters({ answer: z.string() }) },
];

export default defineBenchmark({
  options: z.object({ episodes: z.int() }),
  create: ({ episodes }) => ({
    name: "adding",
    version: "1",
    tasks: () => Array.from({ length: episodes }, (_, n) => ({ id: `${n}` })),
    async start({ id }) {
      let answer = null;
      return {
        prompt: [{ role: "user", text: `Task ${id}: add up, then submit.` }],
        tools,
        async step({ toolCalls: [call] }) {
          if (call.name === "submit") answer = call.arguments.answer;
          const text = answer ?? `${call.arguments.a + call.arguments.b}`;
          return {
            messages: [{ role: "tool", callId: call.id, name: call.name, text }],
            end: answer ? "terminated" : undefined,
          };
        },
        artifact: async () => answer,
        async close() {},
      };
    },
    scorers: [{ name: "match", version: "1", score: async (_, answer) => ({ value: Number(answer === "4") }) }],
  }),
});
