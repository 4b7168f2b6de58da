// The stages of a turn, for plugins that run them by hand.

import { randomUUID } from "node:crypto";
import type { Action, ActionResult, Evaluator, State } from "@elizaos/core";
import type { Context, Runtime } from "../context.ts";
import { memoryToWire } from "../data/convert.ts";
import { messageOf, unless } from "../errors.ts";
import { isPlainObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { actionOptions, withArguments } from "./parameters.ts";
import { createReplies } from "./replies.ts";
import { normalizeResult } from "./results.ts";
import type { Turns } from "./turns.ts";

export function createPipeline(context: Context, turns: Turns) {
  const { peer, registry, runtime } = context;

  return {
    stateCache: new Map(),
    getActionResults: (messageId) => turns.find(messageId)?.results ?? [],

    async composeState(message, include, only = false) {
      const id = message.id ?? randomUUID();
      const turn = turns.of(id);
      turn.message ??= message;
      await registry.sync();
      const [composed, room] = await Promise.all([
        peer.call<Wire.State>("composeState", { message: memoryToWire({ ...message, id }, "messages"), include, only }),
        message.roomId && unless("not_found", peer.call<Wire.Room>("store.Room", [message.roomId])),
      ]);
      const state = turn.stateFrom({ state: composed, room });
      runtime.stateCache.set(id, state);
      return state;
    },

    async processActions(message, responses, given, callback) {
      const state = given ?? (await runtime.composeState(message));
      state.data ??= {};
      const turn = turns.of(message.id ?? randomUUID());
      const replies = createReplies(context, message);
      const results: ActionResult[] = [];
      await registry.sync(); // The host says which actions need a role or approval.
      const calls = responses.flatMap(({ content }) => (content.actions ?? []).map((name) => ({ name, content })));
      for (const { name, content } of calls) {
        const action = findAction(runtime.actions, name);
        if (!action) {
          results.push({ success: false, error: `there is no action ${name}`, data: { actionName: name } });
          continue;
        }
        const parameters = isPlainObject(content.params) ? content.params[name] : state.data?.actionParams;
        const options = actionOptions([...results], action.name);
        const run = () => action.handler(runtime, message, state, options, callback ?? replies.callback, responses);
        const result = normalizeResult(await withArguments(action, parameters, { message, state, options }, run));
        results.push({ ...result, data: { actionName: action.name, ...result.data } });
        addValues(state, result);
        if (!result.success || result.continueChain === false) break;
      }
      turn.results = results;
      await replies.delivered();
    },

    async evaluate(message, given, didRespond, callback, responses) {
      const state = given ?? (await runtime.composeState(message));
      const ran: Evaluator[] = [];
      for (const evaluator of runtime.evaluators.filter(({ alwaysRun }) => didRespond || alwaysRun)) {
        try {
          if (evaluator.validate && !(await evaluator.validate(runtime, message, state))) continue;
          ran.push(evaluator);
          addValues(state, normalizeResult(await evaluator.handler(runtime, message, state, {}, callback, responses)));
        } catch (error) {
          runtime.logger.warn({ evaluator: evaluator.name, error: messageOf(error) }, "an evaluator failed");
        }
      }
      return ran;
    },
  } satisfies Partial<Runtime>;
}

function addValues(state: State, { values }: ActionResult): void {
  state.values = { ...state.values, ...values };
}

/** Matches as the engine does: by name and then by simile, ignoring case and underscores. */
function findAction(actions: Action[], wanted: string): Action | undefined {
  const fold = (name: string) => name.toLowerCase().replaceAll("_", "");
  const matches = (name: string) => fold(name) === fold(wanted);
  return actions.find(({ name }) => matches(name)) ?? actions.find(({ similes }) => similes?.some(matches));
}
