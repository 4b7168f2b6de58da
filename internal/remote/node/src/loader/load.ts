// Imports plugins, projects and the plugins that they depend on.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Character, ProjectAgent } from "@elizaos/core";
import type { AnyPlugin } from "../context.ts";
import { type Fields, isObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { explainImportFailure, legacyDependency, legacyError, legacyShape, noPluginError } from "./diagnose.ts";
import { findEntry, findPackage, isFile, type Manifest, readManifest } from "./manifest.ts";

export interface LoadedPlugin {
  plugin: AnyPlugin;
  /** Where its dependencies are looked for. */
  dir: string;
  manifest: Manifest;
  /** The names of the plugins that it needs. Its own `dependencies` names packages. */
  needs: string[];
  /** The path by which it was asked for. A dependency has none. */
  source?: string;
}

/** Elizago does the work of these itself. */
const builtIn = new Set(["sql", "bootstrap"]);
const officialPrefix = "@elizaos/plugin-";
const pluginKeys = "init actions providers evaluators services models events routes schema adapter".split(" ");

export async function loadSources(sources: Wire.Source[], provided: string[]) {
  const plugins: LoadedPlugin[] = [];
  const characters: Character[] = [];
  const skipped: string[] = [];

  function keep(plugin: AnyPlugin, dir: string, manifest: Manifest, source?: string): string {
    const isKnown = plugins.some((loaded) => loaded.plugin.name === plugin.name);
    if (!isKnown && !builtIn.has(shortName(plugin.name))) plugins.push({ plugin, dir, manifest, needs: [], source });
    return plugin.name;
  }

  /** Returns the name of the plugin that meets a dependency, or nothing for a library, which some plugins list too. */
  async function resolve(dependency: string, { plugin, dir }: LoadedPlugin): Promise<string | undefined> {
    const short = shortName(dependency);
    const isIt = (name: string | undefined) => name !== undefined && shortName(name) === short;
    const met = plugins.find((other) => isIt(other.plugin.name) || isIt(other.manifest.name))?.plugin.name;
    const name = met ?? provided.find(isIt);
    if (name) return name;

    const path = [officialPrefix + short, dependency]
      .flatMap((name) => [findPackage(name, dir), findPackage(name, process.cwd())])
      .find(Boolean);
    if (!path) {
      throw new Error(
        `the plugin ${plugin.name} depends on ${dependency}, which is not installed: ` +
          `add it to the character's plugins, or run \`npm install ${dependency}\` in ${dir}`,
      );
    }
    const imported = await importSource({ path });
    const found = findPlugin(path, imported.exported);
    return found && keep(found, imported.dir, imported.manifest);
  }

  for (const source of sources) {
    const { exported, dir, manifest } = await importSource(source);
    const agents = findAgents(exported);
    if (!agents) {
      const plugin = findPlugin(source.path, exported);
      if (!plugin) throw noPluginError(source.path, exported);
      if (builtIn.has(shortName(plugin.name))) skipped.push(plugin.name);
      keep(plugin, dir, manifest, source.path);
    } else if (source.agent === undefined) {
      characters.push(...agents.map((agent) => agent.character));
    } else {
      for (const plugin of pluginsOfAgent(source, agents)) keep(plugin, dir, {});
    }
  }
  // The list grows as dependencies load, and the loop goes on to theirs.
  for (const loaded of plugins) {
    for (const dependency of loaded.plugin.dependencies ?? []) {
      const name = builtIn.has(shortName(dependency)) ? undefined : await resolve(dependency, loaded);
      if (name) loaded.needs.push(name);
    }
  }
  return { plugins, characters, skipped };
}

function shortName(name: string): string {
  return name.startsWith(officialPrefix) ? name.slice(officialPrefix.length) : name;
}

async function importSource({ path, entry }: Wire.Source) {
  if (!existsSync(path)) throw new Error(`${path} does not exist: name a plugin's file or folder`);
  const isLoneFile = isFile(path);
  const dir = isLoneFile ? dirname(path) : path;
  const manifest: Manifest = isLoneFile ? {} : readManifest(dir);
  const evidence = legacyDependency(manifest);
  if (evidence) throw legacyError(path, evidence);

  const file = entry || (isLoneFile ? path : findEntry(dir, manifest));
  try {
    return { exported: (await import(pathToFileURL(file).href)) as Fields, dir, manifest };
  } catch (error) {
    throw explainImportFailure(path, dir, error);
  }
}

/** A module's exports, the default first. CommonJS nests its own inside the default. */
function candidatesIn(exported: Fields): unknown[] {
  const nested = isObject(exported.default) ? exported.default : {};
  return [exported.default, nested.default, ...Object.values(exported), ...Object.values(nested)];
}

function findAgents(exported: Fields): ProjectAgent[] | undefined {
  const isAgent = (agent: unknown) => isObject(agent) && isObject(agent.character);
  return [exported, ...candidatesIn(exported)]
    .map((candidate) => (isObject(candidate) ? candidate.agents : undefined))
    .find((agents): agents is ProjectAgent[] => Array.isArray(agents) && agents.length > 0 && agents.every(isAgent));
}

function findPlugin(path: string, exported: Fields): AnyPlugin | undefined {
  // Actions, providers and characters have names too.
  const named = candidatesIn(exported).filter(
    (value): value is Fields & AnyPlugin =>
      isObject(value) && typeof value.name === "string" && !("handler" in value || "get" in value || "bio" in value),
  );
  const plugin =
    named.find((value) => value === exported.default || pluginKeys.some((key) => key in value)) ??
    named.find((value) => "description" in value);
  const evidence = plugin && legacyShape(plugin);
  if (evidence) throw legacyError(path, evidence);
  return plugin;
}

/** The plugins of a project's agent, and after them one that carries the agent's own init and tests. */
function pluginsOfAgent({ path, agent: wanted = 0 }: Wire.Source, agents: ProjectAgent[]): AnyPlugin[] {
  const agent = agents[wanted];
  if (!agent) throw new Error(`the project ${path} has no agent ${wanted}: check the agents that it exports`);
  const { character, init, tests } = agent;
  const plugins = agent.plugins ?? [];
  if (!init && !tests) return plugins;
  const own: AnyPlugin = {
    name: "project",
    description: `The project's own code for ${character.name}`,
    dependencies: plugins.map(({ name }) => name),
    init: async (_config, runtime) => init?.(runtime),
    tests: [tests ?? []].flat(),
  };
  return [...plugins, own];
}
