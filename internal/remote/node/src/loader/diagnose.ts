// Turns the ways in which loading goes wrong into advice.

import type { AnyPlugin } from "../context.ts";
import { messageOf } from "../errors.ts";
import type { Manifest } from "./manifest.ts";

/** What nearly every 0.x plugin imports, and 1.0 removed. */
const legacyExports = new Set([
  "composeContext",
  "generateMessageResponse",
  "generateObject",
  "generateObjectDeprecated",
  "generateText",
  "getEmbeddingZeroVector",
  "ModelClass",
  "ModelProviderName",
  "settings",
]);

export function legacyError(path: string, evidence: string): Error {
  return new Error(`${path} is written for ElizaOS 0.x (${evidence}): convert it with \`elizago migrate ${path}\``);
}

export function legacyDependency({ dependencies, peerDependencies }: Manifest): string | undefined {
  const all = { ...peerDependencies, ...dependencies };
  if (all["@ai16z/eliza"]) return "it depends on @ai16z/eliza";
  const core = all["@elizaos/core"] ?? "";
  return /^[\^~=v]?0\./.test(core) ? `it depends on @elizaos/core ${core}` : undefined;
}

export function legacyShape(plugin: AnyPlugin): string | undefined {
  if ("clients" in plugin && Array.isArray(plugin.clients) && plugin.clients.length > 0) return "it has clients";
  if (plugin.providers?.some((provider) => !provider.name)) return "it has a provider without a name";
  const isInstance = (service: object) => "initialize" in service && !("start" in service);
  return plugin.services?.some(isInstance) ? "its services have initialize in place of start" : undefined;
}

export function noPluginError(path: string, exported: object): Error {
  const found = Object.keys(exported).join(", ") || "nothing";
  return new Error(`${path} exports no plugin (it exports ${found}): add \`export default { name, description }\``);
}

/** Node and Bun word these failures differently. */
export function explainImportFailure(path: string, dir: string, error: unknown): Error {
  const message = messageOf(error);
  const missingExport = /export named '([^']+)'|Named export '([^']+)'/i.exec(message);
  if (missingExport) {
    const name = missingExport[1] ?? missingExport[2] ?? "";
    const isFromCore = /@elizaos[\\/]core/.test(message);
    if (isFromCore && legacyExports.has(name)) return legacyError(path, `it imports ${name}`);
    if (/stand-in[\\/]@elizaos/.test(message)) {
      return new Error(
        `${path} imports ${name} from @elizaos/core, which is not installed: run \`npm install @elizaos/core\` in ${dir}`,
      );
    }
    const source = isFromCore ? "@elizaos/core" : "one of its dependencies";
    return new Error(
      `${path} imports ${name}, which the installed version of ${source} lacks: ` +
        `install the version that the plugin was built with (${message})`,
    );
  }
  const missingModule = /Cannot find (?:package|module) ['"]([^'"]+)['"]/.exec(message)?.[1];
  if (missingModule) {
    return new Error(`${path} imports ${missingModule}, which is not installed: run \`npm install\` in ${dir}`);
  }
  if ((error as { code?: unknown } | null)?.code === "ERR_ACCESS_DENIED") {
    return new Error(`importing ${path} failed: ${message}`);
  }
  if (/Unknown file extension "\.ts"|Stripping types/.test(message)) {
    return new Error(`${path} has not been built: run \`npm run build\` in ${dir}`);
  }
  return new Error(`importing ${path} failed: ${(error instanceof Error && error.stack) || message}`);
}
