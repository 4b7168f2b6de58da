// The runtime's lists of actions, providers and evaluators.

import type { Action, Content, Evaluator, Provider } from "@elizaos/core";
import { ComponentList } from "../component-list.ts";
import type { Context, Runtime } from "../context.ts";
import { contentToWire } from "../data/content.ts";
import { toText } from "../values.ts";
import type * as Wire from "../wire.ts";
import { serveTurns } from "./handlers.ts";
import { parametersToSchema } from "./parameters.ts";
import { approvalBelow, roleOf } from "./rights.ts";
import { guardedAction, standInAction, standInEvaluator, standInProvider } from "./stand-ins.ts";
import type { Turns } from "./turns.ts";

export function createComponents(context: Context, turns: Turns) {
  const { registry, runtime } = context;
  const actions = new ComponentList(context, () => runtime.actions, describeAction);
  const providers = new ComponentList(context, () => runtime.providers, describeProvider);
  const evaluators = new ComponentList(context, () => runtime.evaluators, describeEvaluator);
  serveTurns(context, turns);

  const members = {
    actions: [],
    providers: [],
    evaluators: [],
    getAllActions: () => [...runtime.actions],
    registerProvider: (provider) => providers.register(provider),
    registerEvaluator: (evaluator) => evaluators.register(evaluator),
    registerAction(action) {
      // The host says which of two actions with one name stays, and warns of it.
      if (!actions.has(action)) actions.register(action);
    },
  } satisfies Partial<Runtime>;

  function listStandIns(): void {
    const elsewhere = (kind: Wire.Registration["kind"]) => registry.mirrored(kind).filter(({ id }) => !id);
    actions.setStandIns(elsewhere("action").map((action) => standInAction(context, action)));
    providers.setStandIns(elsewhere("provider").map((provider) => standInProvider(context, provider)));
    evaluators.setStandIns(elsewhere("evaluator").map((evaluator) => standInEvaluator(context, evaluator)));
    for (const marked of registry.mirrored("action")) {
      if (!marked.id || !(marked.needsApproval || marked.role || marked.approvalBelow)) continue;
      actions.cover(marked.id, (action) => guardedAction(context, action, marked));
    }
  }

  return { members, listStandIns };
}

function describeAction(action: Action): Wire.Registration {
  // The migration guide has examples name their speaker as `user`.
  const describeLine = (line: { name?: string; user?: string; content?: Content }) => ({
    name: line.name ?? line.user ?? "",
    content: contentToWire(line.content ?? {}),
  });
  return {
    kind: "action",
    name: action.name,
    description: toText(action.description),
    similes: action.similes,
    examples: action.examples?.filter(Array.isArray).map((example) => example.map(describeLine)),
    schema: parametersToSchema(action.parameters),
    validates: typeof action.validate === "function",
    role: roleOf(action),
    approvalBelow: approvalBelow(action),
    needsApproval: Boolean(action.needsApproval),
    terminal: action.suppressPostActionContinuation === true,
    suppressInitialMessage: action.suppressInitialMessage === true,
  };
}

function describeProvider(provider: Provider): Wire.Registration {
  return {
    kind: "provider",
    name: provider.name,
    description: toText(provider.description),
    position: Math.round(provider.position ?? 0),
    dynamic: Boolean(provider.dynamic),
    private: Boolean(provider.private),
  };
}

function describeEvaluator(evaluator: Evaluator): Wire.Registration {
  return {
    kind: "evaluator",
    name: evaluator.name,
    description: toText(evaluator.description),
    alwaysRun: Boolean(evaluator.alwaysRun),
    validates: typeof evaluator.validate === "function",
  };
}
