import type { ActionResult, Handler, Provider, ProviderResult } from "@elizaos/core";
import { isRecord, type Parsed } from "./json";

/** Makes a result of what a 0.x handler returned. Core takes one without data for a success. */
export async function toActionResult(returned: unknown): Promise<ActionResult | undefined> {
  const value = await returned;
  if (value === undefined || value === null) return undefined;
  if (typeof value === "boolean") return { success: value, data: {} };
  const text = isRecord(value) && typeof value.text === "string" ? { text: value.text } : {};
  return { success: !isRecord(value) || value.success !== false, ...text, data: { value } };
}

/** The reverse of toActionResult, for code that calls a handler. */
export async function actionValue(returned: ReturnType<Handler>): Promise<unknown> {
  const result = await returned;
  return result ? (result.data?.value ?? result.success) : undefined;
}

/** Makes a handler of a 0.x function. */
export function asHandler<Args extends unknown[]>(handle: (...args: Args) => unknown) {
  return function (this: unknown, ...args: Args) {
    return toActionResult(handle.apply(this, args));
  };
}

/** Makes a result of what a 0.x provider returned. The model sees plain data, and no instance of a class. */
export async function toProviderResult(returned: unknown): Promise<ProviderResult> {
  const value = await returned;
  if (value === undefined || value === null) return {};
  if (typeof value === "string") return { text: value };
  const text = JSON.stringify(value, (_key, inner) => {
    if (typeof inner === "bigint") return String(inner);
    return isRecord(inner) && Object.getPrototypeOf(inner) !== Object.prototype ? undefined : inner;
  });
  return { text: isRecord(value) && typeof value.text === "string" ? value.text : text, data: { value } };
}

/** The reverse of toProviderResult, for code that calls a provider. */
export async function providerValue(returned: ReturnType<Provider["get"]> | undefined): Promise<Parsed> {
  const result = await returned;
  return result?.data?.value ?? result?.text ?? null;
}

/** Makes a provider's get of a 0.x function. */
export function asProviderGet<Args extends unknown[]>(get: (...args: Args) => unknown) {
  return function (this: unknown, ...args: Args) {
    return toProviderResult(get.apply(this, args));
  };
}
