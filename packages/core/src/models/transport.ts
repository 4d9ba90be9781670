import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { errorCode, errorMessage } from "../contracts/errors.js";
import { type Endpoint, scrub } from "./endpoint.js";
import { type FailedResponse, Fault, faultOfResponse } from "./fault.js";

const PROXY_VARIABLES = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const CONNECTION_LOST = ["UND_ERR_SOCKET", "ECONNRESET", "EPIPE", "UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"];

// Stand-in keys such as EMPTY are ordinary words, which must survive in a reply.
const MIN_SECRET_IN_REPLY = 16;
const MIN_SECRET_IN_ERROR = 4;

/**
 * The `fetch` that the SDK's providers post through. Node's own gives up on a reply after 300 s and ignores proxies.
 * Every failure is thrown as a `Fault`, and the endpoint's secrets are taken out of every response.
 */
export function createTransport(endpoint: Endpoint, timeoutMs: number): typeof fetch {
  const { origin, hostname } = new URL(endpoint.baseUrl);
  const proxied = !LOOPBACK.test(hostname) && PROXY_VARIABLES.some((name) => process.env[name]);
  const dispatcher: Dispatcher = proxied ? new EnvHttpProxyAgent() : new Agent();
  let hasAnswered = false;

  async function post(url: string, init: RequestInit): Promise<FailedResponse> {
    try {
      const { statusCode, headers, body } = await dispatcher.request({
        origin,
        path: url.slice(origin.length) + endpoint.query,
        method: "POST",
        headers: { authorization: endpoint.basicAuth, ...(init.headers as Record<string, string>) },
        body: String(init.body),
        signal: init.signal,
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
      });
      hasAnswered = true;
      return { status: statusCode, headers, body: await body.text() };
    } catch (error) {
      const code = errorCode(error) ?? "";
      const reason = scrub(errorMessage(error) || code, endpoint.secrets, MIN_SECRET_IN_ERROR);
      if (CONNECTION_LOST.includes(code)) throw new Fault("transient", `lost the connection to ${origin}: ${reason}`);
      throw new Fault(hasAnswered ? "transient" : "unreachable", `cannot reach ${origin}: ${reason}`);
    }
  }

  return async (url, init = {}) => {
    const { status, headers, body } = await post(String(url), init);
    if (status === 200) return new Response(scrub(body, endpoint.secrets, MIN_SECRET_IN_REPLY));
    const hide = (text: string): string => scrub(text, endpoint.secrets, MIN_SECRET_IN_ERROR);
    const location = headers.location && hide(String(headers.location));
    throw faultOfResponse({ status, headers: { ...headers, location }, body: hide(body) });
  };
}
