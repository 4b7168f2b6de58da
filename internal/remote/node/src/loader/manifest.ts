// Finds packages on disk, and reads what their package.json says.

import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { messageOf } from "../errors.ts";
import { isObject } from "../values.ts";

export interface ParameterDeclaration {
  description?: string;
  required?: boolean;
  sensitive?: boolean;
  default?: unknown;
  defaultValue?: unknown;
}

export interface Manifest {
  name?: string;
  exports?: unknown;
  module?: string;
  main?: string;
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  agentConfig?: { pluginParameters?: Record<string, ParameterDeclaration | null> };
}

const conditions = new Set(["node", "import", "default"]);

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Returns an empty manifest for a folder that has none. */
export function readManifest(dir: string): Manifest {
  const file = join(dir, "package.json");
  if (!isFile(file)) return {};
  try {
    return JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Returns the file to import for a package. */
export function findEntry(dir: string, { exports, module, main }: Manifest): string {
  const declared = [...exportedFiles(exports), module, main, "index.js", "index.mjs", "dist/index.js", "src/index.ts"];
  const entry = declared
    .flatMap((name) => (name ? [name, `${name}.js`, `${name}/index.js`] : []))
    .map((name) => resolve(dir, name))
    .find(isFile);
  if (entry) return entry;
  // Of a repository, npm keeps only the "files" of its package.json, which a build script was to make.
  const remedy = dir.split(sep).includes("node_modules")
    ? "it was installed unbuilt, so install a published version, or clone it and name that folder"
    : `build it, or set "main" in its package.json`;
  throw new Error(`${dir} has nothing to import: ${remedy}`);
}

function exportedFiles(target: unknown): string[] {
  if (typeof target === "string") return [target];
  if (Array.isArray(target)) return target.flatMap(exportedFiles);
  if (!isObject(target)) return [];
  if ("." in target) return exportedFiles(target["."]);
  const imported = Object.keys(target).filter((condition) => conditions.has(condition));
  return [...imported, "require"].flatMap((condition) => exportedFiles(target[condition]));
}

/** Returns the folder of the package that code in `from` would import by that name. */
export function findPackage(name: string, from: string): string | undefined {
  // Package managers that link keep a package's dependencies beside its real folder.
  for (let dir = realpathSync(from); ; dir = dirname(dir)) {
    const candidate = join(dir, "node_modules", name);
    if (isFile(join(candidate, "package.json"))) return candidate;
    if (dir === dirname(dir)) return undefined;
  }
}
