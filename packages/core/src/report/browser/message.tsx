import type { RootContent } from "hast";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import { createLowlight } from "lowlight";
import type { ComponentChildren, JSX } from "preact";
import type { Message, ToolCall } from "../../contracts/message.js";

const lowlight = createLowlight({ bash, cpp, json, python });
const MAX_HIGHLIGHTED = 60_000;

/** A message. Whatever a model wrote becomes text nodes, and never markup. */
export function MessageView({ message }: { message: Message }): JSX.Element {
  if (message.role !== "assistant") {
    const failed = message.role === "tool" && message.isError;
    return (
      <div class="message">
        <h4 class={failed ? "bad" : undefined}>
          {message.role === "tool" ? `result of ${message.name}` : message.role}
        </h4>
        <pre class="output">{message.text}</pre>
      </div>
    );
  }
  return (
    <div class="message">
      <h4>
        assistant{" "}
        {message.interrupted && (
          <span class="tag warn">{message.interrupted === "length" ? "cut off" : "filtered"}</span>
        )}
      </h4>
      {message.reasoning && (
        <details>
          <summary>Reasoning</summary>
          <div class="prose">{message.reasoning}</div>
        </details>
      )}
      {withCode(message.text)}
      {message.toolCalls?.map((call) => (
        <Call key={call.id} call={call} />
      ))}
    </div>
  );
}

function Call({ call: { name, arguments: given } }: { call: ToolCall }): JSX.Element {
  const values = given instanceof Object ? Object.values(given) : [];
  const only = values.length === 1 && typeof values[0] === "string" ? values[0] : undefined;
  return (
    <>
      <h4>calls {name}</h4>
      {only === undefined ? (
        <Code language="json" code={JSON.stringify(given, null, 2)} />
      ) : lowlight.registered(name) ? (
        <Code language={name} code={only} />
      ) : (
        withCode(only)
      )}
    </>
  );
}

function withCode(text: string): ComponentChildren {
  const parts = text.split(/^ {0,3}(`{3,})([^\n`]*)\n([\s\S]*?)^ {0,3}\1`*[ \t]*$/m);
  return parts.map((part, index) => {
    if (index % 4 === 3) return <Code key={index} language={parts[index - 1].trim()} code={part} />;
    return index % 4 === 0 && part.trim() ? (
      <div key={index} class="prose">
        {part.trim()}
      </div>
    ) : null;
  });
}

function Code({ language, code }: { language: string; code: string }): JSX.Element {
  const draw = (node: RootContent): ComponentChildren =>
    node.type === "element" ? (
      <span class={[node.properties.className].flat().join(" ")}>{node.children.map(draw)}</span>
    ) : (
      node.type === "text" && node.value
    );
  return (
    <pre class="code">
      {lowlight.registered(language) && code.length < MAX_HIGHLIGHTED
        ? lowlight.highlight(language, code).children.map(draw)
        : code}
    </pre>
  );
}
