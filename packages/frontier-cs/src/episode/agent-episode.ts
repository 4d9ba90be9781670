import type { AssistantMessage, Context, Episode, Message, Step, ToolCall, Turn } from "@trialyard/core";
import { codeBlocks, lastCodeBlock } from "@trialyard/core/code-block";
import { promptText } from "../track/assets.js";
import type { Problem } from "../track/track.js";
import { NOTHING, readAnswer } from "./program.js";
import { promptFor } from "./prompt.js";
import type { Submission } from "./task.js";
import { readCall, TOOLS } from "./tools.js";
import { Workspace } from "./workspace.js";

const MAX_FILTERED_IN_A_ROW = 3;

/** An episode in which the agent works with tools until it submits. Until then, its last program stands. */
export class AgentEpisode implements Episode<Submission> {
  readonly prompt: Message[];
  readonly tools = TOOLS;
  private readonly workspace: Workspace;
  private submission = NOTHING;
  private hasSureProgram = false;
  private filteredInARow = 0;
  private lastOnDisk: string | undefined;
  private diskMayHaveChanged = false;

  constructor(
    private readonly problem: Problem,
    context: Context,
  ) {
    this.prompt = promptFor(problem, "agent");
    this.workspace = new Workspace(problem, context);
  }

  async step(reply: AssistantMessage, { signal }: Turn): Promise<Step> {
    await this.noteProgramIn(reply.text);
    const messages: Message[] = [];
    for (const call of reply.toolCalls ?? []) {
      messages.push({ role: "tool", callId: call.id, name: call.name, ...(await this.answer(call, signal)) });
    }
    if (this.submitted) return { messages, end: "terminated" };
    this.filteredInARow = reply.interrupted === "filtered" ? this.filteredInARow + 1 : 0;
    if (this.filteredInARow >= MAX_FILTERED_IN_A_ROW) return { messages, end: "truncated" };
    return { messages: messages.length > 0 ? messages : [{ role: "user", text: promptText("nudge") }] };
  }

  async artifact(): Promise<Submission> {
    await this.noteProgramOnDisk();
    return this.submission;
  }

  close(): Promise<void> {
    return this.workspace.close();
  }

  private get submitted(): boolean {
    return this.submission.origin === "answer";
  }

  private async answer(call: ToolCall, signal: AbortSignal): Promise<{ text: string; isError?: boolean }> {
    if (this.submitted) return { text: "Not run: you have submitted already.", isError: true };
    const request = readCall(call);
    if ("mistake" in request) return { text: request.mistake, isError: true };
    if (request.tool === "submit") {
      this.submission = readAnswer(request.text, this.problem.language);
      return { text: "Submitted." };
    }
    this.diskMayHaveChanged = true;
    return this.workspace.run(request.tool, request.text, signal);
  }

  private async noteProgramIn(text: string): Promise<void> {
    const { labels } = this.problem.language;
    const source = lastCodeBlock(text, labels);
    if (source === undefined) return;
    await this.noteProgramOnDisk();
    // An unlabelled block, such as a sample's output, displaces nothing but another of its kind.
    const labelled = codeBlocks(text).some(({ language }) => labels.includes(language));
    if (!labelled && this.hasSureProgram) return;
    this.submission = { source, origin: "reply" };
    this.hasSureProgram = labelled;
  }

  private async noteProgramOnDisk(): Promise<void> {
    if (!this.diskMayHaveChanged || this.submitted) return;
    const source = await this.workspace.readProgram();
    this.diskMayHaveChanged = false;
    if (!source || source === this.lastOnDisk) return;
    this.lastOnDisk = source;
    this.submission = { source, origin: "file" };
    this.hasSureProgram = true;
  }
}
