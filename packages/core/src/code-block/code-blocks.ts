import { Parser } from "commonmark";

/** A fenced block. `language` is the first word of its label in lower case, or empty. */
export type CodeBlock = { language: string; code: string };

// Models wrap replies in tags such as <answer>, and CommonMark would read a fence that follows one as HTML.
// Swapping "<" for a noncharacter while parsing turns HTML off.
const HIDDEN_ANGLE = "\uFDD0";

/** The fenced blocks of a Markdown text, by the rules of CommonMark. */
export function codeBlocks(markdown: string): CodeBlock[] {
  const source = markdown.replace(/^\uFEFF/, "").replaceAll("<", HIDDEN_ANGLE);
  const walker = new Parser().parse(source).walker();
  const blocks: CodeBlock[] = [];
  for (let event = walker.next(); event; event = walker.next()) {
    const { type, info, literal } = event.node;
    if (type !== "code_block" || info === null) continue;
    blocks.push({
      language: /^[\w+#]*/.exec(info.toLowerCase())?.[0] ?? "",
      code: (literal ?? "").replaceAll(HIDDEN_ANGLE, "<"),
    });
  }
  return blocks;
}

/**
 * The code of the last block labelled with one of `languages`, given in lower case. An unlabelled block counts only
 * when none has such a label.
 */
export function lastCodeBlock(markdown: string, languages: readonly string[]): string | undefined {
  const blocks = codeBlocks(markdown);
  const labelled = blocks.findLast((block) => languages.includes(block.language));
  return (labelled ?? blocks.findLast((block) => block.language === ""))?.code;
}
