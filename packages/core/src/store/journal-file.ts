import { createHash } from "node:crypto";
import { closeSync, ftruncateSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { errorCode, errorMessage, InputError } from "../contracts/errors.js";
import type { EpisodeRecord } from "../contracts/record.js";
import type { Journal, JournalEvent } from "../episode/journal.js";
import { eventSchema, firstIssue } from "../episode/schemas.js";
import type { Scoring } from "../episode/scoring.js";
import { toRecord } from "../episode/to-record.js";
import { writeFault } from "./write-fault.js";

const NEWLINE = 0x0a;

/** Matches what `journalName` gives, and not the copies that editors and file managers leave beside it. */
export const JOURNAL_NAME = /^[a-z0-9_-]*(~[0-9a-f]+)?\.\d+\.jsonl$/;

/** The file name of an episode's journal. Ids that a file system could confuse get a hash. */
export function journalName(taskId: string, epoch: number): string {
  const plain = taskId.replace(/[^a-z0-9_-]/g, "_").slice(0, 100);
  const hash =
    plain === taskId ? "" : `~${createHash("sha256").update(JSON.stringify(taskId)).digest("hex").slice(0, 12)}`;
  return `${plain}${hash}.${epoch}.jsonl`;
}

/**
 * Reads one episode's journal, which may still be growing. Gives undefined if it holds nothing yet.
 * A torn last line is left out; other damage throws an `InputError` that names the line.
 */
export function readEpisode(path: string, scoring?: Scoring): EpisodeRecord | undefined {
  return toRecord(parseJournal(path, readFileSync(path)).events, scoring);
}

/** A journal on disk. Each event reaches the operating system before `append` returns, so a kill cannot lose it. */
export class JournalFile implements Journal {
  readonly events: JournalEvent[];
  private descriptor: number | undefined;
  private wholeBytes: number;
  private separator: string;

  constructor(private readonly path: string) {
    const bytes = readIfPresent(path);
    ({ events: this.events, wholeBytes: this.wholeBytes } = parseJournal(path, bytes));
    this.separator = this.wholeBytes > 0 && bytes[this.wholeBytes - 1] !== NEWLINE ? "\n" : "";
  }

  append(event: JournalEvent): void {
    const line = Buffer.from(`${this.separator}${JSON.stringify(event)}\n`);
    try {
      if (this.descriptor === undefined) {
        this.descriptor = openSync(this.path, "a");
        ftruncateSync(this.descriptor, this.wholeBytes);
      }
      writeFileSync(this.descriptor, line);
    } catch (error) {
      // Opening again drops the part of the line that was written.
      this.close();
      throw writeFault(this.path, error);
    }
    this.wholeBytes += line.length;
    this.separator = "";
    this.events.push(event);
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}

function readIfPresent(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}

const decoder = new TextDecoder("utf-8", { fatal: true });

function parseJournal(path: string, bytes: Buffer): { events: JournalEvent[]; wholeBytes: number } {
  const events: JournalEvent[] = [];
  const calls = new Set<number>();
  const damaged = (line: number, cause: string): InputError =>
    new InputError(
      `${path}: line ${line} is damaged (${cause}); restore the file, or move it away to redo that episode`,
    );

  for (let start = 0, line = 1; start < bytes.length; line++) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline < 0 ? bytes.length : newline + 1;
    let value: unknown;
    try {
      const text = decoder.decode(bytes.subarray(start, end));
      value = /\S/.test(text) ? JSON.parse(text) : undefined;
    } catch (error) {
      if (newline < 0) return { events, wholeBytes: start };
      throw damaged(line, errorMessage(error));
    }
    start = end;
    if (value === undefined) continue;
    const { data: event, error } = eventSchema.safeParse(value);
    if (error) throw damaged(line, firstIssue(error));
    if ((event.type === "open") !== (events.length === 0)) throw damaged(line, 'only the first event is "open"');
    if (event.type === "completion") calls.add(event.call);
    if (event.type === "step" && typeof event.reply === "number" && !calls.has(event.reply)) {
      throw damaged(line, `model call ${event.reply} is missing before it`);
    }
    events.push(event);
  }
  return { events, wholeBytes: bytes.length };
}
