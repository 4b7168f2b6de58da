import { inspect } from "node:util";
import type * as Wire from "./wire.ts";

export type ErrorKind = "not_found" | "no_model" | "token_limit" | "rate_limit" | "busy" | "stopped" | "cancelled";

export interface ErrorData {
  kind?: ErrorKind;
  /** What a failed action has to show for itself. */
  result?: Wire.Result;
  fault?: "refused" | "temporary" | "prompt_too_long" | "no_tools";
  status?: number;
  retryAfterMs?: number;
  /** What a failed model call has used all the same, and of which model. */
  usage?: Wire.Usage;
  model?: string;
}

/** A failure that crosses the connection, in either direction, with its `error.data`. */
export class RemoteError extends Error {
  override readonly name = "RemoteError";

  constructor(
    message: string,
    readonly data?: ErrorData,
  ) {
    super(message);
  }

  get kind(): ErrorKind | undefined {
    return this.data?.kind;
  }
}

/** Describes whatever a plugin has thrown, which need not be an Error. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown === "string") return thrown;
  const error: { message?: unknown } & Denial = thrown ?? {};
  if (error.code === "ERR_ACCESS_DENIED") return explainDenial(error);
  const { message } = error;
  return typeof message === "string" && message !== "" ? message : inspect(thrown, { breakLength: Infinity });
}

/** An error of Node's permissions, whose message names neither the path nor our setting. */
interface Denial {
  message?: unknown;
  code?: string;
  permission?: string;
  resource?: string;
}

function explainDenial({ message, permission, resource }: Denial): string {
  const setting = { FileSystemRead: "PLUGIN_ALLOW_READ", FileSystemWrite: "PLUGIN_ALLOW_WRITE" }[permission ?? ""];
  return setting && resource
    ? `the sandbox refused ${resource}; if the plugin should have it, add the path to ${setting}`
    : `Node's permissions refuse this (${resource || message}); if you trust the plugin, set PLUGIN_SANDBOX=false`;
}

/** Marks a promise that its receiver is free to ignore, so that its rejection does not count as unhandled. */
export function ignorable<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Resolves to undefined if a call to the host fails in the way that `kind` names. */
export function unless<T>(kind: ErrorKind, call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) =>
    error instanceof RemoteError && error.kind === kind ? undefined : Promise.reject(error),
  );
}
