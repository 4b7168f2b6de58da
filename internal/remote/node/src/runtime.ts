// Assembles the one object that plugins know as their runtime.

import { randomUUID } from "node:crypto";
import type { Character, UUID } from "@elizaos/core";
import type { AnyPlugin, Context, Runtime } from "./context.ts";
import { createDataMethods } from "./data/index.ts";
import { createEvents } from "./events/events.ts";
import { createLogger } from "./logger.ts";
import { createModels } from "./models/models.ts";
import { promptForFields } from "./models/structured.ts";
import type { Peer } from "./peer.ts";
import { Registry } from "./registry.ts";
import { serveRoutes } from "./routes/routes.ts";
import { createSenders } from "./senders.ts";
import { createServices } from "./services.ts";
import { createSettings } from "./settings.ts";
import { createComponents } from "./turn/components.ts";
import { createMessageService } from "./turn/messages.ts";
import { createPipeline } from "./turn/pipeline.ts";
import { Turns } from "./turn/turns.ts";
import type { Fields } from "./values.ts";
import type * as Wire from "./wire.ts";
import { createWorkers } from "./workers.ts";

export interface AgentOptions {
  agentId: UUID;
  character: Character;
  settings: Fields;
  /** What the host sends with each request for a route. */
  token: string;
  defaultPlugin: string;
}

export type Agent = ReturnType<typeof createAgent>;

export function createAgent(peer: Peer, options: AgentOptions) {
  const { agentId, character, settings } = options;
  const logger = createLogger(peer, String(settings.LOG_LEVEL ?? process.env.LOG_LEVEL ?? "info").toLowerCase());
  const registry = new Registry(peer, logger, options.defaultPlugin);
  // The parts need the object's identity before they can supply its members.
  const runtime = {} as Runtime;
  const context: Context = { peer, registry, runtime };

  const data = createDataMethods(peer, agentId, () => runtime.character);
  const configuration = createSettings(context, { ...character, id: agentId }, settings);
  const turns = new Turns(runtime);
  const components = createComponents(context, turns);
  const messages = createMessageService(context, turns);
  const services = createServices(context);
  const models = createModels(context, settings);
  const registerRoute = serveRoutes(context, options.token);

  const keepStore = () => logger.warn("a plugin's database adapter is not used: the agent's data stays in Elizago");

  /** Runs a plugin's init, and then registers its components. */
  async function install(plugin: AnyPlugin, config: Record<string, string>): Promise<void> {
    runtime.plugins.push(plugin);
    await plugin.init?.(config, runtime);
    if (plugin.adapter || plugin.adapters?.length) keepStore();
    for (const action of plugin.actions ?? []) runtime.registerAction(action);
    for (const evaluator of plugin.evaluators ?? []) runtime.registerEvaluator(evaluator);
    for (const provider of plugin.providers ?? []) runtime.registerProvider(provider);
    for (const [type, handler] of Object.entries(plugin.models ?? {})) {
      runtime.registerModel(type, handler as Parameters<Runtime["registerModel"]>[1], plugin.name, plugin.priority);
    }
    for (const route of plugin.routes ?? []) registerRoute(route);
    for (const [type, handlers] of Object.entries(plugin.events ?? {})) {
      for (const handler of handlers) runtime.registerEvent(type, handler as (payload: unknown) => Promise<void>);
    }
    for (const service of plugin.services ?? []) await runtime.registerService(service);
  }

  // This type checks that the parts together supply every member.
  const members: Runtime = {
    ...data,
    ...configuration.members,
    ...components.members,
    ...createPipeline(context, turns),
    ...services.members,
    ...models.members,
    ...createEvents(context, models.claimUsage),
    ...createSenders(context),
    ...createWorkers(context),
    ...createRunIds(),
    agentId,
    logger,
    plugins: [],
    routes: [],
    messageService: messages.service,
    fetch: (input, init) => fetch(input, init),
    hasElizaOS: (() => false) as Runtime["hasElizaOS"],
    registerDatabaseAdapter: keepStore,
    dynamicPromptExecFromState: (request) => promptForFields(runtime, request),

    createMemory: async (memory, table, unique) =>
      messages.storedReplyFor(memory, table) ?? data.createMemory(memory, table, unique),

    async registerPlugin(plugin) {
      if (runtime.plugins.some(({ name }) => name === plugin.name)) return;
      const config = Object.entries(plugin.config ?? {}).filter(([, value]) => value !== undefined && value !== null);
      await install(plugin, Object.fromEntries(config.map(([key, value]) => [key, String(value)])));
      await registry.sync();
    },
  };
  Object.assign(runtime, members);

  return {
    ...context,
    install,
    startServices: services.start,
    mirror(mirror: Wire.Mirror) {
      registry.mirror(mirror.components);
      configuration.mirror(mirror);
      components.listStandIns();
    },
  };
}

/** The ids by which plugins group their own log entries. */
function createRunIds(): Pick<Runtime, "createRunId" | "startRun" | "endRun" | "getCurrentRunId"> {
  let current: UUID | undefined;
  const startRun = () => {
    current = randomUUID();
    return current;
  };
  return {
    createRunId: () => randomUUID(),
    startRun,
    getCurrentRunId: () => current ?? startRun(),
    endRun() {
      current = undefined;
    },
  };
}
