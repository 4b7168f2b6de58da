import type { ActionResult, ProviderResult } from "@elizaos/core";
import { isEmpty, isObject, toFields, toText } from "../values.ts";
import type * as Wire from "../wire.ts";

/** An action's result in either line of ElizaOS. */
export interface AnyActionResult extends ActionResult {
  continueChain?: boolean;
  cleanup?: () => unknown;
}

/** Reads what a handler has returned. Older ones return a boolean, or nothing. */
export function normalizeResult(returned: unknown): AnyActionResult {
  if (typeof returned === "string") return { success: true, text: returned };
  if (!isObject(returned)) return { success: returned !== false };
  return { ...returned, success: returned.success !== false };
}

export function providerResultToWire({ text, values, data }: ProviderResult): Wire.ProviderResult {
  return { text: toText(text), values: isEmpty(values) ? undefined : toFields(values), data: toFields(data) };
}

export function resultToWire(result: AnyActionResult): Wire.Result {
  const wire: Wire.Result = providerResultToWire(result);
  if (typeof result.continueChain === "boolean") wire.chain = result.continueChain ? "continue" : "stop";
  return wire;
}

export function resultFromWire({ chain, ...rest }: Wire.Result, error?: string): AnyActionResult {
  return { ...rest, success: !error, ...(error && { error }), ...(chain && { continueChain: chain === "continue" }) };
}
