export { type CodeBlock, codeBlocks, lastCodeBlock } from "./code-blocks.js";
