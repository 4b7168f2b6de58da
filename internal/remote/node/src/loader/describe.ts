import type { Plugin, TestCase } from "@elizaos/core";
import { toText } from "../values.ts";
import type { LoadedPlugin } from "./load.ts";
import type { ParameterDeclaration } from "./manifest.ts";

/** Gives a plugin as the answer to `load` has it. */
export function describePlugin({ plugin, manifest, needs, source }: LoadedPlugin) {
  const declared = Object.entries(manifest.agentConfig?.pluginParameters ?? {});
  return {
    name: plugin.name,
    package: manifest.name,
    source,
    description: toText(plugin.description),
    dependencies: needs,
    priority: Math.round(plugin.priority ?? 0),
    parameters: declared.map(([name, declaration]) => describeParameter(name, declaration ?? {})),
    config: Object.fromEntries(Object.entries(plugin.config ?? {}).map(([key, value]) => [key, toText(value) ?? ""])),
    models: Object.keys(plugin.models ?? {}),
    tests: [...testsOf(plugin).keys()],
    singleton: (plugin.services ?? []).some((service) => !("singleton" in service) || service.singleton !== false),
  };
}

/** ElizaOS never applies a declared default, so plugins carry their own, and the two often disagree. */
function describeParameter(name: string, declaration: ParameterDeclaration) {
  const hasDefault = (declaration.default ?? declaration.defaultValue) !== undefined;
  return {
    name,
    description: toText(declaration.description),
    required: declaration.required === true && !hasDefault,
    sensitive: declaration.sensitive === true,
  };
}

/** Returns a plugin's tests by their full names. */
export function testsOf(plugin: Plugin): Map<string, TestCase> {
  const tests = new Map<string, TestCase>();
  for (const suite of [plugin.tests ?? []].flat()) {
    for (const test of suite.tests ?? []) {
      const stem = `${suite.name}: ${test.name}`;
      let name = stem;
      for (let copy = 2; tests.has(name); copy++) name = `${stem} #${copy}`;
      tests.set(name, test);
    }
  }
  return tests;
}
