import { type ErrorData, messageOf, RemoteError } from "../errors.ts";
import { type Fields, isObject } from "../values.ts";

const tooLong = /context[ _](length|window)|(prompt|input) is too long|too many tokens/i;
const unreachable = /ECONN|ETIMEDOUT|EAI_AGAIN|UND_ERR|ConnectionRefused|fetch failed|cannot connect|timed? ?out/i;
/** As in "OpenAI API error: 429 - Too Many Requests", from a plugin that calls fetch itself. */
const statusInMessage = /(?:status(?: code)?|HTTP|error|failed)\W{1,3}([45]\d\d)\b/i;
const maxCauses = 5;

/** Says whether a model's failure calls for a retry, a shorter prompt or another provider. */
export function classifyFailure(error: unknown): RemoteError {
  if (error instanceof RemoteError) return error;
  const causes = causesOf(error);
  const message = messageOf(error);
  const details = [message, ...causes.flatMap((cause) => [cause.message, cause.code])].join(" ");
  const status =
    causes.flatMap((cause) => [cause.statusCode, cause.status]).find(isFailureStatus) ??
    (Number(statusInMessage.exec(details)?.[1]) || undefined);

  const isTemporary = status ? status === 408 || status === 429 || status >= 500 : unreachable.test(details);
  let fault: ErrorData["fault"] = isTemporary ? "temporary" : "refused";
  if (!isTemporary && (status === 413 || tooLong.test(details))) fault = "prompt_too_long";
  return new RemoteError(message, { fault, status, retryAfterMs: causes.map(retryAfterMs).find(Boolean) });
}

function isFailureStatus(value: unknown): value is number {
  return typeof value === "number" && value >= 400 && value < 600;
}

/** Vendors' SDKs wrap the HTTP failure, each under a key of its own. */
function causesOf(error: unknown): Fields[] {
  const causes: Fields[] = [];
  for (let at = error; isObject(at) && causes.length < maxCauses; at = at.lastError ?? at.cause ?? at.response) {
    causes.push(at);
  }
  return causes;
}

function retryAfterMs(cause: Fields): number | undefined {
  const headers = cause.responseHeaders ?? cause.headers;
  const value = headers instanceof Headers ? headers.get("retry-after") : isObject(headers) && headers["retry-after"];
  if (typeof value !== "string") return undefined;
  const delay = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return delay > 0 ? Math.round(delay) : undefined;
}
