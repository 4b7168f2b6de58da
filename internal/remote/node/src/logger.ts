import { format, inspect } from "node:util";
import type { Logger } from "@elizaos/core";
import type { Peer } from "./peer.ts";
import { type Fields, isPlainObject } from "./values.ts";

const levels = ["debug", "info", "warn", "error"] as const;
type Level = (typeof levels)[number];

/** ElizaOS's levels that the protocol lacks. */
const aliases: Record<string, Level> = { trace: "debug", fatal: "error" };

/** Returns `runtime.logger`, whose lines join the host's log. It takes fields before or after the message. */
export function createLogger(peer: Peer, threshold: string, bindings: Fields = {}): Logger {
  const at =
    (level: Level) =>
    (...args: unknown[]) => {
      if (rank(level) < rank(logger.level)) return;
      const fields: Fields = Object.assign({}, bindings, ...args.filter(isPlainObject));
      const attrs = Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, attribute(value)]));
      peer.notify("log", { level, message: format(...args.filter((arg) => !isPlainObject(arg))), attrs });
    };
  const logger: Logger = {
    level: threshold,
    trace: at("debug"),
    debug: at("debug"),
    info: at("info"),
    log: at("info"),
    success: at("info"),
    progress: at("info"),
    warn: at("warn"),
    error: at("error"),
    fatal: at("error"),
    clear: () => {}, // The log is not a screen.
    child: (more) => createLogger(peer, logger.level, { ...bindings, ...more }),
  };
  return logger;
}

function rank(name: string): number {
  const index = levels.indexOf(aliases[name] ?? (name as Level));
  return index < 0 ? levels.indexOf("info") : index;
}

function attribute(value: unknown): unknown {
  const isScalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  // A string cut short could hold part of a secret, which the host would not recognise.
  return isScalar ? value : inspect(value, { breakLength: Infinity, maxStringLength: null });
}
