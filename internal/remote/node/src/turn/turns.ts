// JSON has no Dates, BigInts or class instances, and the host does not see a state that is changed
// in place. So the child keeps what its own components made of a turn, and lays that over the host's copy.

import { isDeepStrictEqual } from "node:util";
import type { ActionResult, Memory, ProviderResult, State, StateData } from "@elizaos/core";
import type { Runtime } from "../context.ts";
import { memoryFromWire, roomFromWire } from "../data/convert.ts";
import { withAlias } from "../data/fields.ts";
import { type Fields, isObject } from "../values.ts";
import type * as Wire from "../wire.ts";

/** Far more turns than are under way at once. An older one only loses its live values. */
const maxTurns = 256;
const stateKeys = new Set(["text", "values", "data"]);
/** The keys of `state.data` that are rebuilt for each call. */
const derivedDataKeys = new Set(["providers", "room", "actionResults", "actionParams", "actionPlan"]);

export class Turns {
  readonly #turns = new Map<string, LiveTurn>();

  constructor(private readonly runtime: Runtime) {}

  find(messageId: string): LiveTurn | undefined {
    return this.#turns.get(messageId);
  }

  /** Returns the turn of a message, and begins to keep it if it is new. */
  of(messageId: string): LiveTurn {
    const known = this.#turns.get(messageId);
    if (known) return known;
    const turn = new LiveTurn(this.runtime);
    this.#turns.set(messageId, turn);
    if (this.#turns.size > maxTurns) {
      const [oldest = ""] = this.#turns.keys();
      this.#turns.delete(oldest);
      this.runtime.stateCache.delete(oldest);
    }
    return turn;
  }
}

export class LiveTurn {
  message?: Memory;
  /** The results of the actions so far, as last seen. */
  results: ActionResult[] = [];
  readonly #providers = new Map<string, ProviderResult>();
  readonly #resultsByStep = new Map<number, { action: string; result: ActionResult }>();
  readonly #originals = new Map<string, { live: unknown; sent: unknown }>();
  readonly #edits: Record<"state" | "values" | "data", Fields> = { state: {}, values: {}, data: {} };

  constructor(private readonly runtime: Runtime) {}

  /** Returns one object for the message throughout the turn, so that changes to it last. */
  messageFrom(wire: Wire.Memory): Memory {
    this.message ??= memoryFromWire(wire, this.runtime.agentId);
    withAlias(this.message, "userId", wire.entityId);
    const { content } = this.message;
    // Plugins compose state for a reworded copy of a message, under the same id.
    if ((content.text ?? "") !== (wire.content.text ?? "")) return memoryFromWire(wire, this.runtime.agentId);
    // The host adds descriptions to attachments.
    if (content.attachments?.length)
      content.attachments = memoryFromWire(wire, this.runtime.agentId).content.attachments;
    return this.message;
  }

  stateFrom({ state, room, steps }: Omit<Wire.Turn, "message">): State {
    const values = { ...state?.values };
    for (const [key, { live, sent }] of this.#originals) {
      // A value that differs has since been replaced by another process.
      if (isDeepStrictEqual(values[key], sent)) values[key] = live;
    }
    if (steps?.length) this.results = steps.map((step, index) => this.#resultOf(step, index));

    const data: StateData = { ...this.#edits.data, actionResults: this.results };
    defineLazy(data, "providers", () => this.#providersFrom(state?.providers ?? {}));
    if (room) defineLazy(data, "room", () => roomFromWire(room, this.runtime.agentId));
    return { ...this.#edits.state, text: state?.text ?? "", values: Object.assign(values, this.#edits.values), data };
  }

  /** Keeps what a component has changed in `state`, whose values were `before`, and returns the changed values. */
  keepEdits(state: State, before: Fields): Fields {
    const changed: Fields = {};
    for (const key in state.values) if (!Object.is(state.values[key], before[key])) changed[key] = state.values[key];
    Object.assign(this.#edits.values, changed);
    for (const key in state) if (!stateKeys.has(key)) this.#edits.state[key] = state[key];
    for (const key in state.data) if (!derivedDataKeys.has(key)) this.#edits.data[key] = state.data[key];
    return changed;
  }

  /** Keeps the originals of values that went to the host as `sent`. */
  keepValues(values: Fields | undefined, sent: Fields | undefined): void {
    for (const [key, live] of Object.entries(values ?? {})) {
      delete this.#edits.values[key];
      if (live === sent?.[key]) this.#originals.delete(key);
      else this.#originals.set(key, { live, sent: sent?.[key] });
    }
  }

  keepProviderResult(name: string, result: ProviderResult): void {
    this.#providers.set(name, result);
  }

  keepActionResult(step: number, action: string, result: ActionResult): void {
    this.#resultsByStep.set(step, { action, result });
    this.results = [...this.results.slice(0, step), result];
  }

  #resultOf({ action, result, error }: Wire.Step, step: number): ActionResult {
    const own = this.#resultsByStep.get(step);
    if (own?.action === action) return own.result;
    const data = { actionName: action, ...result?.data };
    return { success: !error, text: result?.text, values: result?.values, data, error };
  }

  #providersFrom(results: Record<string, Wire.ProviderResult>): Fields {
    const entries = Object.entries(results).map(([name, result]) => {
      const own = this.#providers.get(name);
      return [name, { values: {}, data: {}, text: "", ...(own ?? this.#revive(result)), providerName: name }];
    });
    return Object.fromEntries(entries);
  }

  /** Gives the stored messages in a Go provider's data the shape that ElizaOS has for them. */
  #revive({ text = "", values = {}, data = {} }: Wire.ProviderResult): ProviderResult {
    const isMemory = (item: unknown): item is Wire.Memory => isObject(item) && "table" in item && "content" in item;
    const revived = Object.entries(data).map(([key, value]) => [
      key,
      Array.isArray(value) && value.every(isMemory)
        ? value.map((memory) => memoryFromWire(memory, this.runtime.agentId))
        : value,
    ]);
    return { text, values, data: Object.fromEntries(revived) };
  }
}

/** Gives `target` an ordinary-looking property whose value is computed when it is first read. */
function defineLazy(target: object, key: string, compute: () => unknown): void {
  const set = (value: unknown) => {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  Object.defineProperty(target, key, { get: () => set(compute()), set, enumerable: true, configurable: true });
}
