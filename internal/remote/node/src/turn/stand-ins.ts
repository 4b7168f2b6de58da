// Objects by which plugins see and call the components of other processes.

import type { Action, ActionExample, Evaluator, Handler, Memory, Provider, State, Validator } from "@elizaos/core";
import type { Context } from "../context.ts";
import { memoryToWire, roomToWire } from "../data/convert.ts";
import { messageOf, RemoteError } from "../errors.ts";
import { type Fields, toFields } from "../values.ts";
import type * as Wire from "../wire.ts";
import { schemaToParameters } from "./parameters.ts";
import { providerResultToWire, resultFromWire } from "./results.ts";

async function invoke<T>({ peer, runtime }: Context, call: Fields, message: Memory, state?: State): Promise<T> {
  const room = state?.data?.room ?? (await runtime.getRoom(message.roomId));
  const providers = Object.entries(state?.data?.providers ?? {});
  const turn = {
    message: memoryToWire(message, "messages"),
    room: room ? roomToWire(room) : { id: message.roomId },
    state: {
      text: state?.text ?? "",
      values: toFields(state?.values) ?? {},
      providers: Object.fromEntries(providers.map(([name, result]) => [name, providerResultToWire(result)])),
    },
  };
  return peer.call<T>("invoke", { ...call, turn });
}

function validator(context: Context, { kind, name }: Wire.Registration): Validator {
  return async (_runtime, message, state) => {
    const { reason } = await invoke<{ reason?: string }>(context, { method: "validate", kind, name }, message, state);
    return !reason;
  };
}

/** The component speaks to the room itself, so the caller's callback is not used. */
function handler(context: Context, method: "act" | "evaluate", name: string | undefined): Handler {
  return async (_runtime, message, state, options) => {
    const args = toFields(options?.parameters ?? state?.data?.actionParams) ?? {};
    try {
      return resultFromWire((await invoke<Wire.Result | null>(context, { method, name, args }, message, state)) ?? {});
    } catch (error) {
      if (!(error instanceof RemoteError) || error.kind === "cancelled") throw error;
      return resultFromWire(error.data?.result ?? {}, error.message);
    }
  };
}

export function standInAction(context: Context, action: Wire.Registration): Action {
  return {
    name: action.name ?? "",
    description: action.description ?? "",
    similes: action.similes ?? [],
    examples: (action.examples ?? []) as ActionExample[][],
    parameters: schemaToParameters(action.schema),
    needsApproval: action.needsApproval,
    validate: validator(context, action),
    handler: handler(context, "act", action.name),
  };
}

/** Stands for an action of this process that needs a role or approval, or a plugin that plans for itself would run it unasked. */
export function guardedAction(context: Context, action: Action, marked: Wire.Registration): Action {
  const cover: Pick<Action, "handler" | "validate"> = {
    validate: marked.role ? validator(context, marked) : action.validate,
    async handler(runtime, message, ...rest) {
      const asker = { entityId: message?.entityId, roomId: message?.roomId };
      try {
        await context.peer.call("permit", { action: marked.name, message: asker });
      } catch (error) {
        return { success: false, error: messageOf(error) };
      }
      return action.handler(runtime, message, ...rest);
    },
  };
  return Object.setPrototypeOf({ ...action, ...cover, needsApproval: marked.needsApproval }, action);
}

export function standInEvaluator(context: Context, evaluator: Wire.Registration): Evaluator {
  return {
    name: evaluator.name ?? "",
    description: evaluator.description ?? "",
    alwaysRun: evaluator.alwaysRun,
    examples: [],
    validate: validator(context, evaluator),
    handler: handler(context, "evaluate", evaluator.name),
  };
}

export function standInProvider(context: Context, provider: Wire.Registration): Provider {
  const { name = "", description, position, dynamic } = provider;
  return {
    name,
    description,
    position,
    dynamic,
    private: provider.private,
    get: (_runtime, message, state) => invoke(context, { method: "provide", name }, message, state),
  };
}
