import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isForeignPage } from "../http/loopback.js";

/** Why a request may not be served, as an HTTP status. */
export function refusal(request: IncomingMessage, token: string | undefined): 401 | 403 | undefined {
  if (isForeignPage(request, { loopbackOnly: token === undefined })) return 403;
  if (token === undefined || request.url === "/health") return undefined;
  const [scheme, value = ""] = request.headers.authorization?.split(" ") ?? [];
  // OpenEnv's client sets no headers, but passes on the password of its URL.
  const given =
    scheme?.toLowerCase() === "basic"
      ? Buffer.from(value, "base64")
          .toString()
          .replace(/^[^:]*:/, "")
      : value;
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(token)) ? undefined : 401;
}
