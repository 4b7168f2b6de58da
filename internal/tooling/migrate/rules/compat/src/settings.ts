import type { IAgentRuntime } from "@elizaos/core";

declare const process: { env: Record<string, string | undefined> };

type Settings = Pick<IAgentRuntime, "getSetting"> | null | undefined;

/** A setting as text, or undefined. 1.x's getSetting makes booleans of "true" and "false", and skips the environment. */
export function optionalSetting(runtime: Settings, key: string): string | undefined {
  const value = runtime?.getSetting(key) ?? process.env[key];
  return value === undefined ? undefined : String(value);
}

/** A setting as text, or null if it is empty, as 0.x's getSetting gave it. */
export function stringSetting(runtime: Settings, key: string): string | null {
  return optionalSetting(runtime, key) || null;
}

/** Gives null for what is neither yes nor no, so that a default applies. Core's function of this name gives false. */
export function parseBooleanFromText(text: string | null | undefined): boolean | null {
  const word = String(text).trim();
  if (/^(y|yes|t|true|1|on|enable)$/i.test(word)) return true;
  return /^(n|no|f|false|0|off|disable)$/i.test(word) ? false : null;
}

export enum ActionTimelineType {
  ForYou = "foryou",
  Following = "following",
}
