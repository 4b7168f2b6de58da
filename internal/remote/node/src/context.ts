import type { Action, IAgentRuntime, Plugin } from "@elizaos/core";
import type { StructuredPrompt } from "./models/structured.ts";
import type { Peer } from "./peer.ts";
import type { Registry } from "./registry.ts";
import type { Fields } from "./values.ts";

/** The runtime of ElizaOS 1.7.2, and what plugins for 2.0 expect besides. */
export interface Runtime extends IAgentRuntime {
  getAllActions(): Action[];
  redactSecrets(text: string): string;
  unregisterEvent(event: string, handler: (payload: never) => unknown): void;
  dynamicPromptExecFromState(request: StructuredPrompt): Promise<Fields | null>;
}

/** A plugin of either line. */
export interface AnyPlugin extends Plugin {
  /** The plugin guide's name for `adapter`. */
  adapters?: unknown[];
  dispose?(runtime: IAgentRuntime): unknown;
}

/** What every part of the host works with. `runtime` is complete only once all parts are built. */
export interface Context {
  readonly peer: Peer;
  readonly registry: Registry;
  readonly runtime: Runtime;
}
