import type { Episode } from "../contracts/benchmark.js";
import { ContextOverflowError, errorMessage, InputError } from "../contracts/errors.js";
import type { Json } from "../contracts/json.js";
import type { AssistantMessage, Message, ToolSpec } from "../contracts/message.js";
import type { Completion, Policy, PolicyRequest } from "../contracts/policy.js";
import type { EndReason, Result } from "../contracts/result.js";
import type { Solver, SolverSession } from "../contracts/solver.js";
import { deriveSeed } from "../random/derive-seed.js";
import { Attempt, type ScoredResult, type SessionOptions } from "./attempt.js";
import type { JournalEntry } from "./journal.js";
import { combineLimits, Meter } from "./meter.js";
import { completionSchema, eventSchema, firstIssue } from "./schemas.js";
import { replyOf } from "./to-record.js";

type StepEntry = Extract<JournalEntry, { type: "step" }>;

const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * The one episode driver: evaluation, training and the servers all play through it. It applies the limits, writes
 * the journal and replays an unfinished one. An infrastructure fault is journalled and thrown, and is never a score.
 */
export class Session implements SolverSession {
  private readonly attempt: Attempt;
  private readonly meter: Meter;
  private readonly conversation: Message[] = [];
  private readonly completions = new Map<number, Completion>();
  private readonly journalledSteps: StepEntry[] = [];
  private episode: Episode | undefined;
  private offeredTools: ToolSpec[] = [];
  private endReason: EndReason | undefined;
  private saved: { artifact: Json } | undefined;
  private stepping: Promise<unknown> | undefined;
  private finishing: Promise<ScoredResult> | undefined;
  private calls = 0;
  private turnCount = 0;

  private constructor(private readonly options: SessionOptions) {
    this.attempt = new Attempt(options);
    this.meter = new Meter(combineLimits(options.benchmark.limits, options.limits));
  }

  /** Prepares the task and starts its episode. End it with `finish`, or abandon it with `close`. */
  static async open(options: SessionOptions): Promise<Session> {
    const session = new Session(options);
    await session.begin().catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  /** Plays a whole episode. Faults come back as its result; only cancellation and a failing journal throw. */
  static async play(options: SessionOptions & { policy: Policy; solver?: Solver }): Promise<Result> {
    const session = new Session(options);
    try {
      await session.begin();
      if (!session.end) await session.solve(options.solver ?? alternate, options.policy);
      return await session.finish();
    } catch (error) {
      if (session.attempt.failure) return session.attempt.failure;
      throw error;
    } finally {
      await session.close();
    }
  }

  get messages(): readonly Message[] {
    return this.conversation;
  }

  get tools(): readonly ToolSpec[] {
    return this.offeredTools;
  }

  get end(): EndReason | undefined {
    return this.endReason;
  }

  /** How many replies have been acted on. */
  get turns(): number {
    return this.turnCount;
  }

  /** Acts on a reply. Throws `InputError`, and changes nothing, after the end or while another step runs. */
  async step(reply: AssistantMessage): Promise<{ messages: Message[]; end?: EndReason }> {
    if (this.endReason) throw new InputError(`the episode is over (${this.endReason})`);
    if (this.stepping) throw new InputError("the previous step is still running");
    const stepping = this.takeTurn(reply);
    this.stepping = stepping;
    try {
      return { messages: await stepping, end: this.endReason };
    } finally {
      this.stepping = undefined;
    }
  }

  /** Ends the episode where it stands, frees its sandbox and scores its artifact. */
  finish(): Promise<ScoredResult> {
    this.finishing ??= this.saveAndScore().finally(() => this.close());
    return this.finishing;
  }

  /** Stops any work and frees the sandbox. An episode that was not finished stays unscored. */
  async close(): Promise<void> {
    this.attempt.dispose();
    await this.stepping?.catch(() => {});
    await this.closeEpisode();
  }

  private async begin(): Promise<void> {
    const { benchmark, task, epoch = 1, journal } = this.options;
    const { attempt } = this;
    let start: { prompt: Message[]; tools: ToolSpec[] } | undefined;
    for (const event of journal?.events ?? []) {
      if (event.type === "start") start = event;
      if (event.type === "completion") this.completions.set(event.call, event);
      if (event.type === "step") this.journalledSteps.push(event);
      if (event.type === "end") [this.endReason, this.saved] = [event.reason, event];
    }
    attempt.context.signal.throwIfAborted();
    await attempt.write(journal?.events.length ? { type: "resume", task } : { type: "open", task, epoch });
    if (this.saved) return;

    const { prompt, tools } = await attempt.guard("task", async () => {
      await benchmark.prepare?.(task, attempt.context);
      this.episode = await benchmark.start(task, attempt.context);
      return storable({ type: "start", prompt: this.episode.prompt, tools: this.episode.tools });
    });
    if (start) await this.compareReplay(0, prompt, start.prompt);
    else await attempt.write({ type: "start", prompt, tools });
    this.conversation.push(...(start?.prompt ?? prompt));
    this.offeredTools = tools;
    this.endReason = this.meter.reached(this.conversation.length);
  }

  private async solve(solver: Solver, policy: Policy): Promise<void> {
    await this.attempt.guard("harness", () =>
      solver(this, (request) => this.complete(policy, request)).catch((error: unknown) => {
        // Reaching a limit unwinds the solver by an error.
        if (!this.endReason) throw error;
      }),
    );
  }

  private async complete(policy: Policy, request: PolicyRequest): Promise<Completion> {
    const { attempt } = this;
    this.endReason ??= this.meter.reached(this.conversation.length);
    if (this.endReason) throw new InputError(`the episode is over (${this.endReason})`);
    const call = ++this.calls;
    const completion = await attempt.guard("model", async () => {
      const journalled = this.completions.get(call);
      if (journalled) return journalled;
      try {
        const fresh = await policy({
          messages: [...request.messages],
          tools: request.tools,
          seed: deriveSeed(attempt.context.seed, "call", call),
          signal: attempt.context.signal,
          onRetry: ({ cause, waitMs }) => attempt.note({ type: "retry", cause, waitMs }),
        });
        const valid = completionSchema.safeParse(fresh).data;
        if (!valid) throw new Error('a policy must give { message: { role: "assistant", text } }');
        await attempt.write({ type: "completion", call, ...valid });
        this.completions.set(call, valid);
        return valid;
      } catch (error) {
        if (error instanceof ContextOverflowError) return error;
        throw error;
      }
    });
    if (completion instanceof ContextOverflowError) {
      this.endReason = "context_limit";
      throw completion;
    }
    this.meter.addCompletion(completion);
    return completion;
  }

  private async takeTurn(given: AssistantMessage): Promise<Message[]> {
    const journalled = this.journalledSteps.at(this.turnCount);
    const reply = journalled ? replyOf(journalled.reply, this.completions) : given;
    const fresh = await this.attempt.guard("task", () => this.act(reply, journalled));
    this.turnCount++;
    if (journalled) await this.compareReplay(this.turnCount, fresh.messages, journalled.messages);
    else await this.attempt.write(fresh);

    // The agent goes on from what it saw the first time.
    const { messages, end, durationMs } = journalled ?? fresh;
    this.conversation.push(reply, ...messages);
    this.meter.addWork(durationMs);
    this.endReason ??= end ?? this.meter.reached(this.conversation.length);
    return messages;
  }

  private async act(reply: AssistantMessage, journalled: StepEntry | undefined): Promise<StepEntry> {
    const { attempt, episode } = this;
    if (!episode) throw new Error("the episode is closed");
    const number = this.turnCount + 1;
    // A replayed turn that once ended in time must not be cut short on a slower machine.
    const timed = this.meter.remainingMs < MAX_TIMER_MS && (!journalled || journalled.end === "time_limit");
    const deadline = timed ? AbortSignal.timeout(Math.ceil(this.meter.remainingMs)) : undefined;
    const signal = deadline ? AbortSignal.any([attempt.context.signal, deadline]) : attempt.context.signal;
    const turn = { number, seed: deriveSeed(attempt.context.seed, "turn", number), signal };
    const events: Json[] = [];
    const startedAt = performance.now();
    attempt.turnEvents = events;
    let answer: Pick<StepEntry, "messages" | "end"> = { messages: [] };
    try {
      answer = await episode.step(reply, journalled ? { ...turn, recorded: journalled.events ?? [] } : turn);
    } catch (error) {
      if (!deadline?.aborted) throw error;
    } finally {
      attempt.turnEvents = undefined;
    }
    return storable({
      type: "step",
      reply: this.completions.get(this.calls)?.message === reply ? this.calls : reply,
      messages: answer.messages,
      events: events.length > 0 ? events : undefined,
      end: answer.end ?? (deadline?.aborted ? "time_limit" : undefined),
      durationMs: Math.round(performance.now() - startedAt),
    });
  }

  private async compareReplay(turn: number, messages: Message[], journalled: Message[]): Promise<void> {
    const texts = (list: Message[]): string => JSON.stringify(list.map(({ role, text }) => [role, text]));
    if (texts(messages) !== texts(journalled)) await this.attempt.write({ type: "divergence", turn, messages });
  }

  private async saveAndScore(): Promise<ScoredResult> {
    await this.stepping;
    this.endReason ??= "stopped";
    if (!this.saved) {
      // Scorers get the artifact as a journal gives it back, so re-scoring sees just the same.
      const artifact = await this.attempt.guard<Json>("task", async () =>
        JSON.parse(JSON.stringify((await this.episode?.artifact()) ?? null)),
      );
      await this.attempt.write({ type: "end", reason: this.endReason, artifact });
      this.saved = { artifact };
      await this.closeEpisode();
    }
    return this.attempt.score(this.endReason, this.saved.artifact);
  }

  private async closeEpisode(): Promise<void> {
    const { episode } = this;
    this.episode = undefined;
    try {
      await episode?.close();
    } catch (error) {
      // The artifact is saved or lost by now, so a failed clean-up changes no result.
      process.emitWarning(`closing an episode of ${this.options.task.id} failed: ${errorMessage(error)}`);
    }
  }
}

/** The default solver: the model and the episode take turns. */
async function alternate(session: SolverSession, model: Policy): Promise<void> {
  while (!session.end) {
    const { message } = await model(session);
    await session.step(message);
  }
}

/** Refuses what a benchmark gave in the wrong shape now, since a journal that held it could not be read again. */
function storable<Entry extends JournalEntry>(entry: Entry): Entry {
  const { error } = eventSchema.safeParse({ ...entry, at: "" });
  if (error) throw new Error(`the benchmark's ${entry.type} is malformed: ${firstIssue(error)}`);
  return entry;
}
