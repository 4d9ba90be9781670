import fc from "fast-check";
import { expect, test } from "vitest";
import { lastCodeBlock } from "./code-blocks.js";

const CPP = ["cpp", "c++"];

test.each([
  ["the last labelled block", "```cpp\na\n```\n```C++\nb\n```\n```\nc\n```\n```text\nd\n```", "b\n"],
  ["an unlabelled block when none is labelled", "```\na\n```\n```text\nb\n```", "a\n"],
  ["nothing from indented text", "so:\n\n    int main() {}\n", undefined],
  ["a fence that was cut off", "```cpp\na\nb", "a\nb\n"],
  ["a block in a list, with CRLF", "1. do\r\n   ```cpp\r\n   a\r\n   ```\r\n", "a\n"],
  ["a block right after a tag", "<answer>\n```cpp\n#include <map>\n```\n</answer>", "#include <map>\n"],
  ["a fence inside a heredoc", "````cpp\ncat <<EOF\n```\nEOF\n````", "cat <<EOF\n```\nEOF\n"],
  ["a label with more words", "\uFEFF```cpp:main.cpp title=x\na\n```", "a\n"],
])("takes %s", (_, markdown, code) => {
  expect(lastCodeBlock(markdown, CPP)).toBe(code);
});

test("gives back any code that was fenced", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ maxLength: 12 })), (lines) => {
      const code = lines.map((line) => `${line}\n`).join("");
      const fence = "`".repeat(13);
      expect(lastCodeBlock(`Here:\n${fence}cpp\n${code}${fence}\nDone.`, CPP)).toBe(code);
    }),
  );
});
