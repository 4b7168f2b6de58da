// Serves load, init, start and stop, and the other requests that concern whole plugins.

import type { Character, UUID } from "@elizaos/core";
import { openPluginDatabase } from "./data/database.ts";
import { messageOf, RemoteError } from "./errors.ts";
import { describePlugin, testsOf } from "./loader/describe.ts";
import { type LoadedPlugin, loadSources } from "./loader/load.ts";
import type { Peer } from "./peer.ts";
import { type Agent, createAgent } from "./runtime.ts";
import { type Fields, plain } from "./values.ts";
import type * as Wire from "./wire.ts";

interface LoadParams {
  agentId: UUID;
  character: Character;
  settings: Fields | null;
  dataDir: string;
  sources: Wire.Source[] | null;
  provided: string[] | null;
}

/** How soon the host learns of a change that a plugin makes in place, outside any request. */
const syncIntervalMs = 1000;

export function serveLifecycle(peer: Peer, token: string): void {
  peer.handle({
    ping: () => null,

    async load({ agentId, character, settings, dataDir, sources, provided }: LoadParams) {
      const { plugins, characters, skipped } = await peer.detached(() => loadSources(sources ?? [], provided ?? []));
      const defaultPlugin = plugins[0]?.plugin.name ?? "";
      const agent = createAgent(peer, { agentId, character, settings: settings ?? {}, token, defaultPlugin });
      for (const name of skipped) {
        agent.runtime.logger.warn({ name }, "a plugin is not loaded, as Elizago does its work itself");
      }
      servePlugins(agent, plugins, dataDir);
      return { plugins: plugins.map(describePlugin), agents: plain(characters) };
    },
  });
}

function servePlugins(agent: Agent, plugins: LoadedPlugin[], dataDir: string): void {
  const { peer, registry, runtime } = agent;
  let database: ReturnType<typeof openPluginDatabase> | undefined;

  function named(name: string) {
    const loaded = plugins.find(({ plugin }) => plugin.name === name);
    if (!loaded) throw new RemoteError(`the plugin ${name} has not been loaded`, { kind: "not_found" });
    return loaded.plugin;
  }

  peer.handle({
    mirror: agent.mirror,

    async init({ plugin: name, config }: { plugin: string; config: Record<string, string> | null }) {
      const plugin = named(name);
      database ??= openPluginDatabase(runtime, plugins, dataDir);
      await database;
      // A key without a default was described as empty so that a setting could fill it.
      const given = Object.entries(config ?? {}).filter(([key, value]) => value !== "" || plugin.config?.[key] === "");
      await registry.runAs(name, async () => {
        await peer.detached(() => agent.install(plugin, Object.fromEntries(given)));
        await registry.sync();
      });
    },

    async start() {
      await agent.startServices();
      await registry.sync();
      peer.detached(() => setInterval(() => registry.sync(), syncIntervalMs).unref());
    },

    async stop() {
      await runtime.stop();
      for (const { plugin } of plugins.toReversed()) {
        try {
          if (runtime.plugins.includes(plugin)) await plugin.dispose?.(runtime);
        } catch (error) {
          runtime.logger.warn({ plugin: plugin.name, error: messageOf(error) }, "a plugin failed to clean up");
        }
      }
      await (await database)?.close();
    },

    async test({ plugin, name }: { plugin: string; name: string }) {
      const test = testsOf(named(plugin)).get(name);
      if (!test) throw new RemoteError(`the plugin ${plugin} has no test ${name}`, { kind: "not_found" });
      await registry.runAs(plugin, () => test.fn(runtime));
    },
  });
}
