// Serves the host's calls to this child's actions, providers and evaluators.

import { randomUUID } from "node:crypto";
import type { Action, Evaluator, HandlerOptions, Memory, Provider, ProviderResult, State } from "@elizaos/core";
import type { Context } from "../context.ts";
import { memoryFromWire } from "../data/convert.ts";
import { messageOf, RemoteError } from "../errors.ts";
import type { Fields } from "../values.ts";
import type * as Wire from "../wire.ts";
import { actionOptions, withArguments } from "./parameters.ts";
import { createReplies } from "./replies.ts";
import { type AnyActionResult, normalizeResult, providerResultToWire, resultToWire } from "./results.ts";
import type { LiveTurn, Turns } from "./turns.ts";

interface TurnParams {
  turn: Wire.Turn;
  args?: Fields | null;
}

/** A turn as one call of a component sees it. */
interface View {
  live: LiveTurn;
  message: Memory;
  state: State;
  /** Keeps what the component has changed in `state`, and returns the changed values. */
  keepEdits(): Fields;
}

export function serveTurns(context: Context, turns: Turns): void {
  const { peer, registry, runtime } = context;

  // The host sends a turn's state once, and with each call only what differs.
  const bases = new Map<number, Wire.State>();
  peer.handle({
    share: ({ ref, state }: { ref: number; state: Wire.State }) => bases.set(ref, state),
    unshare: ({ ref }: { ref: number }) => bases.delete(ref),
  });

  function withBase(turn: Wire.Turn): Wire.Turn {
    if (!turn.base) return turn;
    const base = bases.get(turn.base);
    if (!base) throw new Error("the host has given up this call");
    const values = { ...base.values, ...turn.state?.values };
    const providers = { ...base.providers, ...turn.state?.providers };
    return { ...turn, state: { text: turn.state?.text ?? "", values, providers } };
  }

  function view(turn: Wire.Turn): View {
    const live = turns.of(turn.message.id || randomUUID());
    const state = live.stateFrom(withBase(turn));
    const before = { ...state.values };
    return { live, message: live.messageFrom(turn.message), state, keepEdits: () => live.keepEdits(state, before) };
  }

  /** Runs a handler to the end of all that it has started: replies, cleanup and changes to the agent. */
  async function handle(component: Action | Evaluator, turn: Wire.Turn, seen: View, options: HandlerOptions) {
    const { message, state } = seen;
    const { callback, delivered } = createReplies(context, message, component.name);
    const responses = (turn.replies ?? []).map((reply) => memoryFromWire(reply, runtime.agentId));
    if (responses.length === 0 && options.actionContext) {
      // In ElizaOS an action always follows a response that names it.
      const content = { text: "", actions: [component.name], inReplyTo: message.id };
      responses.push({ entityId: runtime.agentId, agentId: runtime.agentId, roomId: message.roomId, content });
    }
    try {
      const result = normalizeResult(await component.handler(runtime, message, state, options, callback, responses));
      await result.cleanup?.();
      return result;
    } finally {
      await delivered();
      await registry.sync();
    }
  }

  registry.serve("act", async (action: Action, { turn, args }: TurnParams) => {
    const seen = view(turn);
    const { live, message, state } = seen;
    const step = turn.steps?.length ?? 0;
    const options = actionOptions(live.results.slice(0, step), action.name);
    state.data.actionPlan = options.actionPlan;

    const result = await withArguments(action, args, { message, state, options }, () =>
      handle(action, turn, seen, options),
    );
    live.keepActionResult(step, action.name, { ...result, data: { actionName: action.name, ...result.data } });
    return answer(seen, result);
  });

  registry.serve("provide", async (provider: Provider, { turn }: TurnParams) => {
    const { live, message, state, keepEdits } = view(turn);
    const returned: ProviderResult | string | undefined = await provider.get(runtime, message, state);
    const result: ProviderResult = typeof returned === "string" ? { text: returned } : (returned ?? {});
    const wire = providerResultToWire(result);
    keepEdits();
    live.keepProviderResult(provider.name, result);
    live.keepValues(result.values, wire.values);
    return wire;
  });

  registry.serve("validate", async (component: Action | Evaluator, { turn }: TurnParams) => {
    const { message, state, keepEdits } = view(turn);
    const isValid = await component.validate(runtime, message, state);
    keepEdits();
    return { reason: isValid ? "" : "its validate returned false" };
  });

  registry.serve("evaluate", async (evaluator: Evaluator, { turn }: TurnParams) => {
    const seen = view(turn);
    return answer(seen, await handle(evaluator, turn, seen, {}));
  });
}

/** Returns the answer to a call whose handler has returned, or throws it if the handler reports a failure. */
function answer({ live, keepEdits }: View, result: AnyActionResult): Wire.Result {
  const values = { ...keepEdits(), ...result.values };
  const wire = resultToWire({ ...result, values });
  live.keepValues(values, wire.values);
  if (result.success) return wire;
  throw new RemoteError(messageOf(result.error || wire.text || "its handler reported a failure"), { result: wire });
}
