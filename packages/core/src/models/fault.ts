import { z } from "zod";

/**
 * What a failed attempt calls for. `overflow` and `filtered` are outcomes of the conversation. `unreachable` is an
 * address at which nothing has ever answered. `fatal` would only fail again.
 */
export type FaultKind =
  "rate-limit" | "transient" | "unreachable" | "fatal" | "quota" | "key" | "overflow" | "filtered";

/** One failed attempt. It has no `cause`, since the errors of HTTP clients carry the request with its key. */
export class Fault extends Error {
  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** An HTTP response that holds no reply. */
export interface FailedResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

const MAX_DETAIL = 600;
// A wait of over an hour is a quota in all but name.
const MAX_RETRY_AFTER_MS = 3_600_000;

const OVERFLOW = new RegExp(
  [
    "context[_ ](length|window|size|limit)[_ ](has been |is |was )?exceeded",
    "exceeds?[_ ](the )?(model's |available |maximum )*context",
    "maximum (context|prompt|model) length",
    "context length is only",
    "longer than the model's context",
    "(prompt|input) is too long",
    "input token count.{0,40}exceeds the maximum",
  ].join("|"),
  "i",
);
const FILTERED = /content_filter|content_policy_violation|flagged as potentially violating|content filtering policy/i;
const SPENT =
  /insufficient[_ ](quota|balance|credits|funds)|credit balance|billing_hard_limit|usage limits?\b|per[_ -]?day|daily/i;
// Google words a limit per minute just as OpenAI words an empty account.
const QUOTA = /exceeded your (current )?quota|quota (is |has been )?(exceeded|exhausted)/i;
const BRIEF = /per[_ -]?(min|second)/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
const NEVER_FITS = /request too large/i;

const detail = z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]);
const errorBody = z.union([
  z.object({ error: detail }).transform(({ error }) => error),
  z.object({ detail }).transform((body) => body.detail),
  detail,
]);

/** Classifies a response. Providers share no error codes, so this goes by their wording. */
export function faultOfResponse(response: FailedResponse, now: number = Date.now()): Fault {
  const waitMs = retryAfterMs(response, now);
  const asked =
    waitMs !== undefined && waitMs > MAX_RETRY_AFTER_MS ? ` (retry after ${Math.round(waitMs / 1000)} s)` : "";
  return new Fault(kindOf(response, waitMs), `HTTP ${response.status}${asked}: ${describe(response)}`, waitMs);
}

function kindOf({ status, body }: FailedResponse, waitMs: number | undefined): FaultKind {
  if (status === 402 || (waitMs ?? 0) > MAX_RETRY_AFTER_MS) return "quota";
  if (status === 429) {
    if (SPENT.test(body) || (QUOTA.test(body) && !BRIEF.test(body) && waitMs === undefined)) return "quota";
    return NEVER_FITS.test(body) ? "fatal" : "rate-limit";
  }
  if (status === 401 || BAD_KEY.test(body)) return "key";
  // A gateway may put an error in a 200. A 5xx is never taken for an outcome, which would turn an outage into a score.
  if ([200, 400, 413, 422].includes(status)) {
    if (OVERFLOW.test(body)) return "overflow";
    if (status === 400 && FILTERED.test(body)) return "filtered";
  }
  if (status === 529) return "rate-limit";
  if (status < 300 || status >= 500 || status === 408 || status === 409) return "transient";
  return SPENT.test(body) ? "quota" : "fatal";
}

function retryAfterMs({ headers, body }: FailedResponse, now: number): number | undefined {
  const after = String(headers["retry-after"]);
  const waits = [
    Number(headers["retry-after-ms"] || Number.NaN),
    /^\d+(\.\d+)?$/.test(after) ? Number(after) * 1000 : Number.NaN,
    /[a-z]{3}.*\d\d:\d\d/i.test(after) ? Math.max(0, Date.parse(after) - now) : Number.NaN,
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  return waits.find((wait) => wait >= 0);
}

function describe({ headers, body }: FailedResponse): string {
  if (headers.location) return `moved to ${headers.location}`;
  let text = body;
  try {
    text = errorBody.parse(JSON.parse(body));
  } catch {
    // Not an error object, as with a proxy's page: the text itself says the most.
  }
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim() || "no message";
  return line.length > MAX_DETAIL ? `${line.slice(0, MAX_DETAIL)}…` : line;
}
