// src/main.ts
import { connect } from "node:net";

// src/data/database.ts
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

// src/errors.ts
import { inspect } from "node:util";
var RemoteError = class extends Error {
  constructor(message, data) {
    super(message);
    this.data = data;
  }
  data;
  name = "RemoteError";
  get kind() {
    return this.data?.kind;
  }
};
function messageOf(thrown) {
  if (typeof thrown === "string") return thrown;
  const error = thrown ?? {};
  if (error.code === "ERR_ACCESS_DENIED") return explainDenial(error);
  const { message } = error;
  return typeof message === "string" && message !== "" ? message : inspect(thrown, { breakLength: Infinity });
}
function explainDenial({ message, permission, resource }) {
  const setting = { FileSystemRead: "PLUGIN_ALLOW_READ", FileSystemWrite: "PLUGIN_ALLOW_WRITE" }[permission ?? ""];
  return setting && resource ? `the sandbox refused ${resource}; if the plugin should have it, add the path to ${setting}` : `Node's permissions refuse this (${resource || message}); if you trust the plugin, set PLUGIN_SANDBOX=false`;
}
function ignorable(promise) {
  promise.catch(() => {
  });
  return promise;
}
function unless(kind, call) {
  return call.catch(
    (error) => error instanceof RemoteError && error.kind === kind ? void 0 : Promise.reject(error)
  );
}

// src/data/database.ts
var library = "@elizaos/plugin-sql";
var install = `npm install ${library}@1.7.2`;
async function openPluginDatabase(runtime, plugins, dataDir) {
  const users = plugins.filter(({ plugin }) => plugin.schema);
  if (users.length === 0) return void 0;
  const url = runtime.getSetting("PLUGIN_POSTGRES_URL");
  const folder = join(dataDir, "pglite");
  const names = users.map(({ plugin }) => plugin.name).join(", ");
  const entry = locate([...users.map(({ dir }) => dir), process.cwd()]);
  if (!entry) throw new Error(`the database of ${names} needs ${library}: run "${install}" in ${process.cwd()}`);
  const sql = await import(pathToFileURL(entry).href);
  const adapter = sql.createDatabaseAdapter?.(
    url ? { postgresUrl: String(url) } : { dataDir: folder },
    runtime.agentId
  );
  if (!adapter?.runPluginMigrations) throw new Error(`${entry} cannot migrate a plugin's schema: run "${install}"`);
  try {
    await adapter.init();
    await adapter.runPluginMigrations(users.map(({ plugin }) => plugin));
  } catch (error) {
    await adapter.close().catch(() => {
    });
    const place = url ? "the Postgres database that PLUGIN_POSTGRES_URL names" : folder;
    throw new Error(`cannot prepare the tables of ${names} in ${place}: ${messageOf(error)}`, { cause: error });
  }
  const db = adapter.db;
  runtime.db = db;
  runtime.getConnection = async () => db.$client;
  return adapter;
}
function locate(dirs) {
  for (const dir of dirs) {
    try {
      return createRequire(resolve(dir, "package.json")).resolve(library);
    } catch {
    }
  }
  return void 0;
}

// src/values.ts
import { EventEmitter } from "node:events";
function isObject(value) {
  return typeof value === "object" && value !== null;
}
function isPlainObject(value) {
  if (!isObject(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}
function isEmpty(fields) {
  return !fields || Object.keys(fields).length === 0;
}
function valueAt(root, path) {
  return path.split(".").reduce((at, key) => isObject(at) ? at[key] : void 0, root);
}
function toFields(value) {
  if (value === void 0 || value === null) return void 0;
  const json2 = plain(value);
  return isPlainObject(json2) ? json2 : { value: json2 };
}
function toText(value) {
  if (value === void 0 || value === null) return void 0;
  return typeof value === "string" ? value : JSON.stringify(plain(value));
}
function toBuffer(value) {
  if (value instanceof ArrayBuffer) return Buffer.from(value);
  return ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : void 0;
}
var inPassing = {
  levels: 64,
  parts: 1e6,
  isLive: (instance) => hasMethods(Object.getPrototypeOf(instance))
};
var inFull = { levels: 256, parts: 5e6, isLive: isHandle };
function plain(value) {
  return new Copier(inPassing).copy(value) ?? null;
}
function whole(value) {
  const copier = new Copier(inFull);
  const copy = copier.copy(value) ?? null;
  if (copier.cutShort) {
    throw new RangeError(
      `a value may have ${inFull.levels} levels and ${inFull.parts} parts: split it, or store it as text`
    );
  }
  return copy;
}
function wholeObject(value) {
  const copy = whole(value);
  return isPlainObject(copy) ? copy : void 0;
}
var Copier = class {
  constructor(rules) {
    this.rules = rules;
  }
  rules;
  #path = [];
  #parts = 0;
  #tooDeep = false;
  get cutShort() {
    return this.#tooDeep || this.#isSpent();
  }
  #isSpent() {
    return this.#parts > this.rules.parts;
  }
  copy(value) {
    this.#parts++;
    switch (typeof value) {
      case "string":
      case "boolean":
        return value;
      case "number":
        return Number.isFinite(value) ? value : null;
      case "bigint":
        return value.toString();
      case "object":
        return value === null ? null : this.#descend(value);
      default:
        return void 0;
    }
  }
  #descend(value) {
    if (this.#isSpent() || this.#path.includes(value)) return void 0;
    if (this.#path.length >= this.rules.levels) {
      this.#tooDeep = true;
      return void 0;
    }
    this.#path.push(value);
    try {
      return this.#object(value);
    } catch {
      return void 0;
    } finally {
      this.#path.pop();
    }
  }
  #object(value) {
    if (Array.isArray(value)) return this.#list(value);
    if (isRuntime(value)) return void 0;
    if (!isPlainObject(value)) return this.#instance(value);
    return hasToJSON(value) ? this.copy(value.toJSON()) : this.#fields(value);
  }
  #instance(value) {
    if (value instanceof Error) return { name: String(value.name), message: String(value.message) };
    if (value instanceof Map) return this.#fields(Object.fromEntries(value));
    if (value instanceof Set) return this.#list(value);
    if (value instanceof Float32Array || value instanceof Float64Array) return this.#list(value);
    const bytes = toBuffer(value);
    if (bytes) return bytes.toString("base64");
    if (hasToJSON(value)) return this.copy(value.toJSON());
    return this.rules.isLive(value) ? void 0 : this.#fields(value);
  }
  #list(items) {
    const copy = [];
    for (const item of items) {
      if (this.#isSpent()) break;
      copy.push(this.copy(item) ?? null);
    }
    return copy;
  }
  #fields(value) {
    const copy = {};
    for (const key of Object.keys(value)) {
      if (this.#isSpent()) break;
      const field = this.copy(Reflect.get(value, key));
      if (field === void 0) continue;
      if (key === "__proto__") Object.defineProperty(copy, key, { value: field, enumerable: true });
      else copy[key] = field;
    }
    return copy;
  }
};
function hasToJSON(value) {
  return "toJSON" in value && typeof value.toJSON === "function";
}
function isRuntime(value) {
  return isObject(value) && typeof value.getSetting === "function";
}
function isHandle(instance) {
  if (Object.keys(instance).length === 0) return hasMethods(Object.getPrototypeOf(instance));
  try {
    JSON.stringify(instance, (_key, part) => {
      if (isRuntime(part) || part instanceof EventEmitter) throw new TypeError("a live object");
      return typeof part === "bigint" ? null : part;
    });
    return false;
  } catch {
    return true;
  }
}
function hasMethods(prototype) {
  if (prototype === null || prototype === Object.prototype) return false;
  return Reflect.ownKeys(prototype).length > 1 || hasMethods(Object.getPrototypeOf(prototype));
}

// src/loader/describe.ts
function describePlugin({ plugin, manifest, needs: needs2, source }) {
  const declared = Object.entries(manifest.agentConfig?.pluginParameters ?? {});
  return {
    name: plugin.name,
    package: manifest.name,
    source,
    description: toText(plugin.description),
    dependencies: needs2,
    priority: Math.round(plugin.priority ?? 0),
    parameters: declared.map(([name, declaration]) => describeParameter(name, declaration ?? {})),
    config: Object.fromEntries(Object.entries(plugin.config ?? {}).map(([key, value]) => [key, toText(value) ?? ""])),
    models: Object.keys(plugin.models ?? {}),
    tests: [...testsOf(plugin).keys()],
    singleton: (plugin.services ?? []).some((service) => !("singleton" in service) || service.singleton !== false)
  };
}
function describeParameter(name, declaration) {
  const hasDefault = (declaration.default ?? declaration.defaultValue) !== void 0;
  return {
    name,
    description: toText(declaration.description),
    required: declaration.required === true && !hasDefault,
    sensitive: declaration.sensitive === true
  };
}
function testsOf(plugin) {
  const tests = /* @__PURE__ */ new Map();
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

// src/loader/load.ts
import { existsSync } from "node:fs";
import { dirname as dirname2 } from "node:path";
import { pathToFileURL as pathToFileURL2 } from "node:url";

// src/loader/diagnose.ts
var legacyExports = /* @__PURE__ */ new Set([
  "composeContext",
  "generateMessageResponse",
  "generateObject",
  "generateObjectDeprecated",
  "generateText",
  "getEmbeddingZeroVector",
  "ModelClass",
  "ModelProviderName",
  "settings"
]);
function legacyError(path, evidence) {
  return new Error(`${path} is written for ElizaOS 0.x (${evidence}): convert it with \`elizago migrate ${path}\``);
}
function legacyDependency({ dependencies, peerDependencies }) {
  const all = { ...peerDependencies, ...dependencies };
  if (all["@ai16z/eliza"]) return "it depends on @ai16z/eliza";
  const core = all["@elizaos/core"] ?? "";
  return /^[\^~=v]?0\./.test(core) ? `it depends on @elizaos/core ${core}` : void 0;
}
function legacyShape(plugin) {
  if ("clients" in plugin && Array.isArray(plugin.clients) && plugin.clients.length > 0) return "it has clients";
  if (plugin.providers?.some((provider) => !provider.name)) return "it has a provider without a name";
  const isInstance = (service) => "initialize" in service && !("start" in service);
  return plugin.services?.some(isInstance) ? "its services have initialize in place of start" : void 0;
}
function noPluginError(path, exported) {
  const found2 = Object.keys(exported).join(", ") || "nothing";
  return new Error(`${path} exports no plugin (it exports ${found2}): add \`export default { name, description }\``);
}
function explainImportFailure(path, dir, error) {
  const message = messageOf(error);
  const missingExport = /export named '([^']+)'|Named export '([^']+)'/i.exec(message);
  if (missingExport) {
    const name = missingExport[1] ?? missingExport[2] ?? "";
    const isFromCore = /@elizaos[\\/]core/.test(message);
    if (isFromCore && legacyExports.has(name)) return legacyError(path, `it imports ${name}`);
    if (/stand-in[\\/]@elizaos/.test(message)) {
      return new Error(
        `${path} imports ${name} from @elizaos/core, which is not installed: run \`npm install @elizaos/core\` in ${dir}`
      );
    }
    const source = isFromCore ? "@elizaos/core" : "one of its dependencies";
    return new Error(
      `${path} imports ${name}, which the installed version of ${source} lacks: install the version that the plugin was built with (${message})`
    );
  }
  const missingModule = /Cannot find (?:package|module) ['"]([^'"]+)['"]/.exec(message)?.[1];
  if (missingModule) {
    return new Error(`${path} imports ${missingModule}, which is not installed: run \`npm install\` in ${dir}`);
  }
  if (error?.code === "ERR_ACCESS_DENIED") {
    return new Error(`importing ${path} failed: ${message}`);
  }
  if (/Unknown file extension "\.ts"|Stripping types/.test(message)) {
    return new Error(`${path} has not been built: run \`npm run build\` in ${dir}`);
  }
  return new Error(`importing ${path} failed: ${error instanceof Error && error.stack || message}`);
}

// src/loader/manifest.ts
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join as join2, resolve as resolve2, sep } from "node:path";
var conditions = /* @__PURE__ */ new Set(["node", "import", "default"]);
function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
function readManifest(dir) {
  const file = join2(dir, "package.json");
  if (!isFile(file)) return {};
  try {
    return JSON.parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${messageOf(error)}`);
  }
}
function findEntry(dir, { exports, module, main }) {
  const declared = [...exportedFiles(exports), module, main, "index.js", "index.mjs", "dist/index.js", "src/index.ts"];
  const entry = declared.flatMap((name) => name ? [name, `${name}.js`, `${name}/index.js`] : []).map((name) => resolve2(dir, name)).find(isFile);
  if (entry) return entry;
  const remedy = dir.split(sep).includes("node_modules") ? "it was installed unbuilt, so install a published version, or clone it and name that folder" : `build it, or set "main" in its package.json`;
  throw new Error(`${dir} has nothing to import: ${remedy}`);
}
function exportedFiles(target) {
  if (typeof target === "string") return [target];
  if (Array.isArray(target)) return target.flatMap(exportedFiles);
  if (!isObject(target)) return [];
  if ("." in target) return exportedFiles(target["."]);
  const imported = Object.keys(target).filter((condition) => conditions.has(condition));
  return [...imported, "require"].flatMap((condition) => exportedFiles(target[condition]));
}
function findPackage(name, from) {
  for (let dir = realpathSync(from); ; dir = dirname(dir)) {
    const candidate = join2(dir, "node_modules", name);
    if (isFile(join2(candidate, "package.json"))) return candidate;
    if (dir === dirname(dir)) return void 0;
  }
}

// src/loader/load.ts
var builtIn = /* @__PURE__ */ new Set(["sql", "bootstrap"]);
var officialPrefix = "@elizaos/plugin-";
var pluginKeys = "init actions providers evaluators services models events routes schema adapter".split(" ");
async function loadSources(sources, provided) {
  const plugins = [];
  const characters = [];
  const skipped = [];
  function keep(plugin, dir, manifest, source) {
    const isKnown = plugins.some((loaded) => loaded.plugin.name === plugin.name);
    if (!isKnown && !builtIn.has(shortName(plugin.name))) plugins.push({ plugin, dir, manifest, needs: [], source });
    return plugin.name;
  }
  async function resolve4(dependency, { plugin, dir }) {
    const short = shortName(dependency);
    const isIt = (name2) => name2 !== void 0 && shortName(name2) === short;
    const met = plugins.find((other) => isIt(other.plugin.name) || isIt(other.manifest.name))?.plugin.name;
    const name = met ?? provided.find(isIt);
    if (name) return name;
    const path = [officialPrefix + short, dependency].flatMap((name2) => [findPackage(name2, dir), findPackage(name2, process.cwd())]).find(Boolean);
    if (!path) {
      throw new Error(
        `the plugin ${plugin.name} depends on ${dependency}, which is not installed: add it to the character's plugins, or run \`npm install ${dependency}\` in ${dir}`
      );
    }
    const imported = await importSource({ path });
    const found2 = findPlugin(path, imported.exported);
    return found2 && keep(found2, imported.dir, imported.manifest);
  }
  for (const source of sources) {
    const { exported, dir, manifest } = await importSource(source);
    const agents = findAgents(exported);
    if (!agents) {
      const plugin = findPlugin(source.path, exported);
      if (!plugin) throw noPluginError(source.path, exported);
      if (builtIn.has(shortName(plugin.name))) skipped.push(plugin.name);
      keep(plugin, dir, manifest, source.path);
    } else if (source.agent === void 0) {
      characters.push(...agents.map((agent) => agent.character));
    } else {
      for (const plugin of pluginsOfAgent(source, agents)) keep(plugin, dir, {});
    }
  }
  for (const loaded of plugins) {
    for (const dependency of loaded.plugin.dependencies ?? []) {
      const name = builtIn.has(shortName(dependency)) ? void 0 : await resolve4(dependency, loaded);
      if (name) loaded.needs.push(name);
    }
  }
  return { plugins, characters, skipped };
}
function shortName(name) {
  return name.startsWith(officialPrefix) ? name.slice(officialPrefix.length) : name;
}
async function importSource({ path, entry }) {
  if (!existsSync(path)) throw new Error(`${path} does not exist: name a plugin's file or folder`);
  const isLoneFile = isFile(path);
  const dir = isLoneFile ? dirname2(path) : path;
  const manifest = isLoneFile ? {} : readManifest(dir);
  const evidence = legacyDependency(manifest);
  if (evidence) throw legacyError(path, evidence);
  const file = entry || (isLoneFile ? path : findEntry(dir, manifest));
  try {
    return { exported: await import(pathToFileURL2(file).href), dir, manifest };
  } catch (error) {
    throw explainImportFailure(path, dir, error);
  }
}
function candidatesIn(exported) {
  const nested = isObject(exported.default) ? exported.default : {};
  return [exported.default, nested.default, ...Object.values(exported), ...Object.values(nested)];
}
function findAgents(exported) {
  const isAgent = (agent) => isObject(agent) && isObject(agent.character);
  return [exported, ...candidatesIn(exported)].map((candidate) => isObject(candidate) ? candidate.agents : void 0).find((agents) => Array.isArray(agents) && agents.length > 0 && agents.every(isAgent));
}
function findPlugin(path, exported) {
  const named2 = candidatesIn(exported).filter(
    (value) => isObject(value) && typeof value.name === "string" && !("handler" in value || "get" in value || "bio" in value)
  );
  const plugin = named2.find((value) => value === exported.default || pluginKeys.some((key) => key in value)) ?? named2.find((value) => "description" in value);
  const evidence = plugin && legacyShape(plugin);
  if (evidence) throw legacyError(path, evidence);
  return plugin;
}
function pluginsOfAgent({ path, agent: wanted = 0 }, agents) {
  const agent = agents[wanted];
  if (!agent) throw new Error(`the project ${path} has no agent ${wanted}: check the agents that it exports`);
  const { character, init, tests } = agent;
  const plugins = agent.plugins ?? [];
  if (!init && !tests) return plugins;
  const own = {
    name: "project",
    description: `The project's own code for ${character.name}`,
    dependencies: plugins.map(({ name }) => name),
    init: async (_config, runtime) => init?.(runtime),
    tests: [tests ?? []].flat()
  };
  return [...plugins, own];
}

// src/runtime.ts
import { randomUUID as randomUUID11 } from "node:crypto";

// src/data/fields.ts
var restKey = "_elizaos";
var earliest = Date.parse("0001-01-02T00:00:00Z");
var latest = Date.parse("9999-12-31T00:00:00Z");
function text(value) {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean" ? String(value) : void 0;
}
function texts(value) {
  if (value === void 0 || value === null) return void 0;
  const items = Array.isArray(value) || value instanceof Set ? [...value] : [value];
  return items.map(text).filter((item) => item !== void 0);
}
function count(value) {
  const whole2 = Math.trunc(Number(value));
  return whole2 > 0 && Number.isSafeInteger(whole2) ? whole2 : 0;
}
function timeToWire(value) {
  if (typeof value !== "number" && typeof value !== "string" && !(value instanceof Date)) return void 0;
  const time = new Date(value);
  return time.getTime() >= earliest && time.getTime() <= latest ? time.toISOString() : void 0;
}
function timeFromWire(wire) {
  const time = wire ? Date.parse(wire) : Number.NaN;
  return time >= earliest ? time : void 0;
}
function pack(metadata, rest) {
  const packed = wholeObject(metadata);
  const extra = nonEmpty(rest);
  return extra ? { ...packed, [restKey]: extra } : packed;
}
function unpack(packed) {
  if (!packed || !(restKey in packed)) return { metadata: packed ?? {} };
  const { [restKey]: rest, ...metadata } = packed;
  return { metadata, rest: isPlainObject(rest) ? rest : void 0 };
}
function nonEmpty(value) {
  const copy = wholeObject(value);
  return isEmpty(copy) ? void 0 : copy;
}
function patched(record, patch) {
  return { ...record, ...Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== void 0)) };
}
function withAlias(record, key, value) {
  if (key in record || !Object.isExtensible(record)) return record;
  const set = (given) => Object.defineProperty(record, key, { value: given, writable: true, enumerable: true });
  return Object.defineProperty(record, key, { get: () => value, set, configurable: true });
}

// src/data/agents.ts
function agentMethods(agentId, character) {
  const createdAt = Date.now();
  let updatedAt = createdAt;
  const self = () => ({ ...character(), id: agentId, enabled: true, createdAt, updatedAt });
  return {
    getAgent: async (id) => id === agentId ? self() : null,
    getAgents: async () => [self()],
    /** Edits the running character, as assigning to `runtime.character` does. */
    async updateAgent(id, agent) {
      if (id !== agentId) throw outOfReach("updateAgent");
      const { id: _id, enabled: _enabled, status: _status, createdAt: _created, updatedAt: _updated, ...edits } = agent;
      const current = character();
      const settings = edits.settings && { ...current.settings, ...edits.settings };
      Object.assign(current, patched(current, { ...edits, settings }));
      updatedAt = Date.now();
      return true;
    },
    /** Resolves to false for its own agent, as for any that already exists. */
    async createAgent(agent) {
      if (agent.id === agentId) return false;
      throw outOfReach("createAgent");
    },
    async deleteAgent(_id) {
      throw outOfReach("deleteAgent");
    }
  };
}
function outOfReach(method) {
  return new Error(
    `${method}: a plugin may read and edit only its own agent; manage agents through Elizago's HTTP API`
  );
}

// src/data/batches.ts
import { randomUUID as randomUUID2 } from "node:crypto";

// src/data/convert.ts
import { createHash } from "node:crypto";

// src/data/content.ts
function contentToWire(content) {
  const copy = whole(content);
  if (!isPlainObject(copy)) return { text: text(copy) };
  const { mentionContext, attachments, ...fields } = copy;
  const wire = fields;
  for (const key of ["text", "thought", "source", "inReplyTo"]) {
    if (key in wire) wire[key] = prose(copy[key]);
  }
  if ("actions" in wire) wire.actions = texts(copy.actions);
  const rest = {};
  if (isPlainObject(mentionContext)) {
    const { isMention, isReply, isThread, ...others } = mentionContext;
    wire.mentionContext = { isMention: !!isMention, isReply: !!isReply, isThread: !!isThread };
    rest.mentionContext = nonEmpty(others);
  }
  if (Array.isArray(attachments)) {
    const parts = attachments.map(splitAttachment).filter((part) => part !== void 0);
    wire.attachments = parts.map((part) => part.known);
    if (parts.some((part) => Object.keys(part.others).length > 0)) rest.attachments = parts.map((part) => part.others);
  }
  if (rest.mentionContext || rest.attachments) wire[restKey] = rest;
  return wire;
}
function contentFromWire(wire) {
  if (!wire?.[restKey]) return { ...wire };
  const { [restKey]: packed, ...content } = wire;
  const rest = packed;
  if (rest.mentionContext) {
    const unmentioned = { isMention: false, isReply: false, isThread: false };
    content.mentionContext = { ...rest.mentionContext, ...content.mentionContext ?? unmentioned };
  }
  if (content.attachments) {
    content.attachments = content.attachments.map((known, i) => ({ ...rest.attachments?.[i], ...known }));
  }
  return content;
}
function prose(value) {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : text(value);
}
function splitAttachment(attachment) {
  if (typeof attachment === "string") return { known: { url: attachment }, others: {} };
  if (!isPlainObject(attachment)) return void 0;
  const { id, url, title, contentType, source, description, text: words, unread, ...others } = attachment;
  const known = {
    id: text(id),
    url: text(url),
    title: text(title),
    contentType: text(contentType),
    source: text(source),
    description: prose(description),
    text: prose(words),
    unread: prose(unread)
  };
  return { known, others };
}

// src/data/convert.ts
function memoryToWire(memory, table2 = "messages") {
  const { id, entityId, roomId, worldId, content, metadata, createdAt, unique, ...others } = memory;
  const { agentId: _agent, embedding: _embedding, similarity: _similarity, ...rest } = others;
  return {
    id: text(id) ?? "",
    table: table2,
    entityId: text(entityId),
    roomId: text(roomId),
    worldId: text(worldId),
    content: contentToWire(content),
    metadata: pack(metadata, unique === false ? { ...rest, unique } : rest),
    createdAt: createdAt ? timeToWire(createdAt) : void 0
  };
}
function memoryFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    unique: true,
    ...rest,
    id: wire.id || void 0,
    agentId,
    entityId: wire.entityId,
    roomId: wire.roomId,
    worldId: wire.worldId,
    content: contentFromWire(wire.content),
    metadata,
    createdAt: timeFromWire(wire.createdAt)
  };
}
function entityToWire(entity) {
  const { id, names, metadata, agentId: _agent, components: _components, ...rest } = entity;
  return { id: text(id) ?? "", names: texts(names) ?? [], metadata: pack(metadata, rest) };
}
function entityFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  return { ...rest, id: wire.id, agentId, names: wire.names?.length ? wire.names : ["User"], metadata };
}
function componentToWire(component) {
  const data = wholeObject(component.data);
  return {
    id: text(component.id) ?? "",
    entityId: text(component.entityId) ?? "",
    type: text(component.type) ?? "",
    sourceEntityId: text(component.sourceEntityId),
    roomId: text(component.roomId),
    worldId: text(component.worldId),
    // ElizaOS stores any JSON here, and Go only an object.
    data: data ?? pack(void 0, { data: component.data }),
    createdAt: timeToWire(component.createdAt)
  };
}
function componentFromWire(wire, agentId) {
  const { metadata: data, rest } = unpack(wire.data);
  return {
    id: wire.id,
    agentId,
    entityId: wire.entityId,
    type: wire.type,
    sourceEntityId: wire.sourceEntityId ?? "",
    roomId: wire.roomId ?? "",
    worldId: wire.worldId ?? "",
    data,
    createdAt: timeFromWire(wire.createdAt) ?? 0,
    ...rest
  };
}
function relationshipToWire(relationship) {
  const { sourceEntityId, targetEntityId, tags, metadata, id: _id, agentId: _agent, ...rest } = relationship;
  return {
    sourceEntityId: text(sourceEntityId) ?? "",
    targetEntityId: text(targetEntityId) ?? "",
    tags: texts(tags),
    metadata: pack(metadata, rest)
  };
}
function relationshipFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    ...rest,
    id: pairId(wire.sourceEntityId, wire.targetEntityId),
    agentId,
    sourceEntityId: wire.sourceEntityId,
    targetEntityId: wire.targetEntityId,
    tags: wire.tags ?? [],
    metadata
  };
}
function pairId(first, second) {
  const hex = createHash("sha256").update(`${first}:${second}`).digest("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
function worldToWire(world) {
  const { id, name, messageServerId, serverId, metadata, agentId: _agent, ...rest } = world;
  const server = text(messageServerId ?? serverId);
  const alias = text(serverId) === server ? void 0 : serverId;
  return {
    id: text(id) ?? "",
    name: text(name),
    serverId: server,
    metadata: pack(metadata, { ...rest, serverId: alias })
  };
}
function worldFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  const serverId = wire.serverId;
  return { serverId, ...rest, id: wire.id, agentId, name: wire.name, messageServerId: serverId, metadata };
}
function roomToWire(room) {
  const { id, worldId, name, type, source, channelId, metadata, agentId: _agent, ...rest } = room;
  return {
    id: text(id) ?? "",
    worldId: text(worldId),
    name: text(name),
    type: text(type) ?? "",
    source: text(source),
    channelId: text(channelId),
    metadata: pack(metadata, rest)
  };
}
function roomFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    serverId: rest?.messageServerId,
    ...rest,
    id: wire.id,
    agentId,
    worldId: wire.worldId,
    name: wire.name,
    type: wire.type,
    source: wire.source ?? "",
    channelId: wire.channelId,
    metadata
  };
}
function taskToWire(task) {
  const { id, name, description, roomId, worldId, entityId, tags, metadata, dueAt, agentId: _agent, ...rest } = task;
  return {
    id: text(id) ?? "",
    name: text(name) ?? "",
    description: text(description),
    roomId: text(roomId),
    worldId: text(worldId),
    entityId: text(entityId),
    tags: texts(tags),
    metadata: pack(metadata, rest),
    dueAt: timeToWire(dueAt)
  };
}
function taskFromWire(wire, agentId) {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    ...rest,
    id: wire.id,
    agentId,
    name: wire.name,
    description: wire.description ?? "",
    roomId: wire.roomId,
    worldId: wire.worldId,
    entityId: wire.entityId,
    tags: wire.tags ?? [],
    metadata,
    dueAt: timeFromWire(wire.dueAt)
  };
}

// src/data/store.ts
import { randomUUID } from "node:crypto";
var callsAtOnce = 32;
var Store = class {
  constructor(host, agentId) {
    this.host = host;
    this.agentId = agentId;
  }
  host;
  agentId;
  #queues = /* @__PURE__ */ new Map();
  /** Resolves to undefined for a record that does not exist. */
  find(method, ...args) {
    return unless("not_found", this.host.call(`store.${method}`, args));
  }
  async list(method, ...args) {
    return await this.host.call(`store.${method}`, args) ?? [];
  }
  countMemories(query) {
    return this.host.call("store.CountMemories", [query]);
  }
  async write(method, ...args) {
    await this.host.call(`store.${method}`, args);
  }
  /** Stores a record, unless there is one with its id. */
  create(kind, record) {
    return this.#swap(kind, record.id, (stored) => stored ? void 0 : record);
  }
  /** Changes a record, if it exists. */
  update(kind, id, change) {
    return this.#swap(kind, id, (stored) => stored && change(stored));
  }
  /** Gives the calls on one kind of record, in ElizaOS's form. */
  table(kind, toWire, fromWire) {
    const read = (wire) => fromWire(wire, this.agentId);
    return {
      read,
      get: (id) => this.find(kind, id).then((wire) => wire ? read(wire) : null),
      /** Leaves a record that already has the id as it is. */
      create: async (record) => {
        const id = record.id || randomUUID();
        await this.create(kind, toWire({ ...record, id }));
        return id;
      },
      /** Changes the given fields of a record, if it exists. */
      update: (patch) => this.update(kind, patch.id, (wire) => toWire(patched(read(wire), patch)))
    };
  }
  /** Repeats a change until no other plugin or node has written in between. Undefined writes nothing. */
  #swap(kind, key, change) {
    const swap = (version, record) => this.host.call(`store.Update${kind}`, { key, version, record });
    return this.exclusively(key, async () => {
      for (let stored = await swap(); stored; ) {
        const record = change(stored.found ? stored.record : void 0);
        stored = record ? await swap(stored.version, record) : null;
      }
    });
  }
  /**
   * Runs the changes to one record one after another. Go only replaces records
   * whole, so two partial updates at once would otherwise lose one of them.
   */
  exclusively(id, change) {
    const result = this.#queues.get(id)?.then(change, change) ?? change();
    const leave = () => this.#queues.get(id) === result && this.#queues.delete(id);
    this.#queues.set(id, result);
    result.then(leave, leave);
    return result;
  }
};
async function each(items, call, atOnce = callsAtOnce) {
  const results = [];
  for (let start = 0; start < items.length; start += atOnce) {
    results.push(...await Promise.all(items.slice(start, start + atOnce).map((item) => call(item))));
  }
  return results;
}
async function found(items, find) {
  return (await each([...new Set(items)], find)).filter((record) => record !== null && record !== void 0);
}
function page(items, limit, offset) {
  return items.slice(count(offset)).slice(0, count(limit) || void 0);
}

// src/data/batches.ts
function batchMethods(one) {
  const getComponent = (key) => one.getComponent(key.entityId, key.type, key.worldId, key.sourceEntityId);
  async function upsertComponent(component) {
    const stored = await getComponent(component);
    await (stored ? one.updateComponent({ ...component, id: stored.id }) : one.createComponent(component));
  }
  return {
    getAgentsByIds: (ids) => found(ids, one.getAgent),
    createMemories: (rows) => each(rows, (row) => one.createMemory(row.memory, row.tableName, row.unique)),
    updateMemories: every(one.updateMemory),
    upsertMemories: every((row) => one.upsertMemory(row.memory, row.tableName)),
    deleteMemories: one.deleteManyMemories,
    getEntitiesForRooms: (roomIds, includeComponents) => each(roomIds, async (roomId) => ({ roomId, entities: await one.getEntitiesForRoom(roomId, includeComponents) })),
    updateEntities: every(one.updateEntity),
    upsertEntities: upsert(one.createEntity, one.updateEntity),
    deleteEntities: every(one.deleteEntity),
    getComponentsByNaturalKeys: (keys) => each(keys, getComponent),
    getComponentsForEntities: async (entityIds, worldId, sourceEntityId) => (await found(entityIds, (id) => one.getComponents(id, worldId, sourceEntityId))).flat(),
    createComponents: (components) => found(
      components,
      async ({ id = randomUUID2(), ...rest }) => await one.createComponent({ id, ...rest }) ? id : null
    ),
    updateComponents: every(one.updateComponent),
    upsertComponent,
    upsertComponents: every(upsertComponent),
    deleteComponents: every(one.deleteComponent),
    getRelationshipsByPairs: (pairs) => each(pairs, one.getRelationship),
    updateRelationships: every(one.updateRelationship),
    getWorldsByIds: (ids) => found(ids, one.getWorld),
    createWorlds: (worlds) => each(worlds, one.createWorld),
    updateWorlds: every(one.updateWorld),
    upsertWorlds: upsert(one.createWorld, one.updateWorld),
    deleteWorld: one.removeWorld,
    deleteWorlds: every(one.removeWorld),
    getRoomsByWorlds: async (worldIds, limit, offset) => page((await found(worldIds, one.getRoomsByWorld)).flat(), limit, offset),
    updateRooms: every(one.updateRoom),
    upsertRooms: upsert(one.createRoom, one.updateRoom),
    deleteRooms: every(one.deleteRoom),
    deleteRoomsByWorldIds: every(one.deleteRoomsByWorldId),
    getParticipantsForEntities: async (ids) => (await found(ids, one.getParticipantsForEntity)).flat(),
    getParticipantsForRooms: (roomIds) => each(roomIds, async (roomId) => ({ roomId, entityIds: await one.getParticipantsForRoom(roomId) })),
    areRoomParticipants: (members) => each(members, (member) => one.isRoomParticipant(member.roomId, member.entityId)),
    createRoomParticipants: (entityIds, roomId) => each(entityIds, (entityId) => one.addParticipant(entityId, roomId).then(() => pairId(roomId, entityId))),
    deleteParticipants: allSucceed((member) => one.removeParticipant(member.entityId, member.roomId)),
    getParticipantUserStates: (members) => each(members, (member) => one.getParticipantUserState(member.roomId, member.entityId)),
    updateParticipantUserState: one.setParticipantUserState,
    updateParticipantUserStates: every(
      (member) => one.setParticipantUserState(member.roomId, member.entityId, member.state)
    ),
    getTasksByIds: (ids) => found(ids, one.getTask),
    createTasks: (tasks) => each(tasks, one.createTask),
    updateTasks: every(({ id, task }) => one.updateTask(id, task)),
    deleteTasks: every(one.deleteTask),
    async getCaches(keys) {
      const entries = await each(keys, async (key) => [key, await one.getCache(key)]);
      return new Map(entries.filter((entry) => entry[1] !== void 0));
    },
    setCaches: allSucceed(({ key, value }) => one.setCache(key, value)),
    deleteCaches: allSucceed(one.deleteCache),
    createLogs: every(one.log),
    deleteLogs: every(one.deleteLog)
  };
}
function every(call) {
  return async (items) => {
    await each(items, call);
  };
}
function allSucceed(call) {
  return async (items) => (await each(items, call)).every(Boolean);
}
function upsert(create, update) {
  return every((item) => create(item).then(() => update(item)));
}

// src/data/cache.ts
function cacheMethods(store) {
  return {
    async getCache(key) {
      return await store.find("Cache", key);
    },
    async setCache(key, value) {
      await store.write("PutCache", key, whole(value));
      return true;
    },
    async deleteCache(key) {
      await store.write("DeleteCache", key);
      return true;
    }
  };
}

// src/data/connections.ts
import { createHash as createHash2 } from "node:crypto";
function connectionMethods(store, records) {
  const { agentId } = store;
  return {
    async ensureConnection(params) {
      const { entityId, roomId, name, userName, userId, channelId, messageServerId, source = "default" } = params;
      const worldId = params.worldId || messageServerId && scopedId(agentId, messageServerId);
      const [entity, room, world] = await Promise.all([
        store.find("Entity", entityId),
        store.find("Room", roomId),
        worldId && store.find("World", worldId)
      ]);
      const known = entity?.metadata?.[source];
      const profile = patched(isPlainObject(known) ? known : {}, { id: userId, name, userName });
      const names = [name, userName].filter((name2) => name2 !== void 0);
      const type = params.type ?? "DM";
      const newRoom = { id: roomId, name: name ?? "default", source, type, channelId, messageServerId };
      const connection = {
        entity: entityToWire({ id: entityId, agentId, names, metadata: { [source]: profile } }),
        // Go would rename a room that exists, here after each speaker. ElizaOS leaves it be.
        room: room ?? roomToWire(newRoom)
      };
      if (worldId && (!room?.worldId || room.worldId === worldId)) {
        const { worldName, metadata } = params;
        connection.world = world || worldToWire({ id: worldId, agentId, name: worldName, messageServerId, metadata });
      }
      await store.host.call("connect", connection);
    },
    /** As in ElizaOS, the entities join only the first room. */
    async ensureConnections(entities, rooms, source, world) {
      const first = rooms?.[0];
      if (!entities || !first) return;
      const worldId = await records.createWorld(world);
      const { messageServerId } = world;
      const group = "GROUP";
      await records.createRooms(
        rooms.map((room) => ({ ...room, type: room.type || group, source, worldId, messageServerId }))
      );
      await records.createEntities(entities.filter((entity) => entity.id));
      await records.addParticipantsRoom([agentId, ...entities.flatMap((entity) => entity.id ?? [])], first.id);
    }
  };
}
function scopedId(agentId, name) {
  if (name === agentId) return agentId;
  const sum = createHash2("sha1").update(encodeURIComponent(`${name}:${agentId}`)).digest();
  sum.writeUInt8(sum.readUInt8(6) & 15, 6);
  sum.writeUInt8(sum.readUInt8(8) & 63 | 128, 8);
  const hex = sum.toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}

// src/data/entities.ts
import { randomUUID as randomUUID3 } from "node:crypto";
function entityMethods(store) {
  const entities = store.table("Entity", entityToWire, entityFromWire);
  async function createEntity(entity) {
    await store.create("Entity", entityToWire({ ...entity, id: entity.id ?? randomUUID3() }));
    return true;
  }
  async function getComponents(entityId, worldId, sourceEntityId) {
    return (await store.list("Components", entityId)).filter((wire) => !worldId || wire.worldId === worldId).filter((wire) => !sourceEntityId || wire.sourceEntityId === sourceEntityId).map((wire) => componentFromWire(wire, store.agentId));
  }
  async function getEntityWithComponents(id) {
    const [entity, components] = await Promise.all([entities.get(id), getComponents(id)]);
    return entity && withAlias({ ...entity, components }, "name", entity.names[0] ?? "User");
  }
  async function storedComponent({ id, entityId }) {
    if (!entityId) throw new TypeError(`component ${id} needs the entityId of its entity`);
    return (await getComponents(entityId)).find((component) => component.id === id);
  }
  return {
    getEntityById: getEntityWithComponents,
    getEntitiesByIds: (ids) => found(ids, getEntityWithComponents),
    createEntity,
    getComponents,
    async getEntitiesForRoom(roomId, includeComponents = false) {
      const ids = (await store.list("Participants", roomId)).map((participant) => participant.entityId);
      return found(ids, includeComponents ? getEntityWithComponents : entities.get);
    },
    async createEntities(all) {
      await each(all, createEntity);
      return true;
    },
    async updateEntity(entity) {
      const { id } = entity;
      if (!id) throw new TypeError("updateEntity needs the entity's id");
      await entities.update({ ...entity, id });
    },
    deleteEntity: (id) => store.write("DeleteEntity", id),
    async getComponent(entityId, type, worldId, sourceEntityId) {
      const components = await getComponents(entityId, worldId, sourceEntityId);
      return components.find((component) => component.type === type) ?? null;
    },
    /** Resolves to false if the entity already has a component with the id. */
    createComponent(component) {
      const created = { ...component, id: component.id ?? randomUUID3(), createdAt: Date.now() };
      return store.exclusively(created.id, async () => {
        if (await storedComponent(created)) return false;
        await store.write("PutComponent", componentToWire(created));
        return true;
      });
    },
    updateComponent(component) {
      return store.exclusively(component.id, async () => {
        const stored = await storedComponent(component);
        if (!stored) return;
        const updated = { ...patched(stored, component), createdAt: stored.createdAt };
        await store.write("PutComponent", componentToWire(updated));
      });
    },
    deleteComponent: (id) => store.write("DeleteComponent", id)
  };
}

// src/data/logs.ts
import { randomUUID as randomUUID4 } from "node:crypto";

// src/data/scan.ts
var pageSize = 500;
async function scan(store, query, filter) {
  const { limit = 0, offset = 0 } = query;
  if (!filter && limit > 0 && limit <= pageSize) return store.list("Memories", query);
  const kept = /* @__PURE__ */ new Map();
  const hint = filter?.entry && hintOf(...filter.entry);
  const first = filter ? 0 : offset;
  const wanted = limit ? offset - first + limit : Number.POSITIVE_INFINITY;
  for (let read = first, size = Math.min(wanted, pageSize); kept.size < wanted; read += size, size = pageSize) {
    const memories = await store.list("Memories", { ...query, hint, limit: size, offset: read });
    for (const memory of memories) if (!filter || filter.keep(memory)) kept.set(memory.id, memory);
    if (memories.length < size) break;
  }
  return page([...kept.values()], limit, offset - first);
}
function hintOf(key, value) {
  const isPlain = (item) => typeof item === "string" && /^[\w .:/@-]*$/.test(item);
  if (!isPlain(key)) return void 0;
  return `"${key}":${isPlain(value) || typeof value === "boolean" ? JSON.stringify(value) : ""}`;
}

// src/data/logs.ts
var table = "logs";
var defaultCount = 10;
function logMethods(store) {
  async function getLogsByIds(ids) {
    const wires = await found(ids, (id) => store.find("Memory", id));
    return wires.filter((wire) => wire.table === table).map(logFromWire);
  }
  return {
    getLogsByIds,
    log({ body, entityId, roomId, type }) {
      const content = { type: text(type), body: whole(body) };
      return store.write("PutMemories", [
        { id: randomUUID4(), table, entityId: text(entityId), roomId: text(roomId), content }
      ]);
    },
    /** Ignores `entityId`, as getMemories does. */
    async getLogs({ roomId, type, ...params }) {
      const limit = count(params.limit ?? params.count) || defaultCount;
      const query = { table, roomId: text(roomId), limit, offset: count(params.offset) };
      const ofType = { keep: (wire) => wire.content.type === type, entry: ["type", type] };
      return (await scan(store, query, type ? ofType : void 0)).map(logFromWire);
    },
    async deleteLog(id) {
      if ((await getLogsByIds([id])).length > 0) await store.write("DeleteMemories", [id]);
    }
  };
}
function logFromWire(wire) {
  return {
    id: wire.id,
    entityId: wire.entityId,
    roomId: wire.roomId,
    type: text(wire.content.type) ?? "",
    body: wire.content.body,
    createdAt: new Date(wire.createdAt ?? 0)
  };
}

// src/data/memories.ts
import { isDeepStrictEqual } from "node:util";

// src/data/vectors.ts
var defaultCount2 = 10;
var duplicateSimilarity = 0.95;
function isUnique(memory) {
  return unpack(memory.metadata).rest?.unique !== false;
}
async function hasNearDuplicate(store, memory, embedding2) {
  const { table: table2, roomId, worldId, entityId } = memory;
  const matches = await nearest(store, { table: table2, roomId, worldId, entityId, limit: 1 }, embedding2);
  return (matches?.[0]?.similarity ?? 0) >= duplicateSimilarity;
}
async function putVector(store, memory, embedding2) {
  const vector = vectorOf(embedding2);
  if (!vector) return;
  const embeddings = [{ memoryId: memory.id, text: memory.content.text ?? "", vector }];
  await unless("no_model", store.host.call("putEmbeddings", embeddings));
}
function vectorMethods(store) {
  async function nearestUnique(query, embedding2, wanted) {
    for (let limit = wanted; ; limit *= 4) {
      const matches = await nearest(store, { ...query, limit }, embedding2);
      const unique = matches?.filter((match) => isUnique(match.memory));
      if (!matches || !unique || unique.length >= wanted || matches.length < limit) return unique?.slice(0, wanted);
    }
  }
  async function rerank(matches, query, words) {
    const ranked = await store.list("SearchMemories", { ...query, limit: matches.length * 4 }, words);
    const ranks2 = new Map(ranked.map((memory, rank3) => [memory.id, rank3]));
    const rankOf = (match) => ranks2.get(match.memory.id) ?? ranked.length;
    return matches.toSorted((a, b) => rankOf(a) - rankOf(b));
  }
  async function search(params) {
    const limit = count(params.limit ?? params.count) || defaultCount2;
    const query = {
      table: params.tableName,
      roomId: text(params.roomId),
      worldId: text(params.worldId),
      entityId: text(params.entityId),
      limit
    };
    const words = text(params.query);
    const near = await (params.unique ? nearestUnique(query, params.embedding, limit) : nearest(store, query, params.embedding));
    if (near) {
      const threshold = params.match_threshold;
      const matches = threshold ? near.filter((match) => (match.similarity ?? 0) >= threshold) : near;
      return words && matches.length > 1 ? rerank(matches, query, words) : matches;
    }
    if (!words) {
      throw new Error(
        "searchMemories needs an embedding, and an agent with a TEXT_EMBEDDING model; or pass a query to search by words"
      );
    }
    const recalled = await store.host.call("recall", { query, text: words }) ?? [];
    return params.unique ? recalled.filter((match) => isUnique(match.memory)) : recalled;
  }
  return {
    async searchMemories(params) {
      const matches = await search(params);
      return matches.map(({ memory, similarity = 0 }) => ({ ...memoryFromWire(memory, store.agentId), similarity }));
    },
    /** Always misses, so that the caller asks the model: Go does not hand vectors back. */
    async getCachedEmbeddings() {
      return [];
    },
    /** Has nothing to prepare, as Go stores vectors of any width. */
    async ensureEmbeddingDimension() {
    }
  };
}
async function nearest(store, query, embedding2) {
  const vector = vectorOf(embedding2);
  const matches = vector && await unless("no_model", store.host.call("nearest", { query, vector }));
  return matches === null ? [] : matches;
}
function vectorOf(embedding2) {
  const isList = Array.isArray(embedding2) || embedding2 instanceof Float32Array || embedding2 instanceof Float64Array;
  if (!isList || embedding2.length === 0) return void 0;
  return Array.from(
    embedding2,
    (n) => typeof n === "number" && Number.isFinite(Math.fround(n)) ? n : 0
  );
}

// src/data/memories.ts
var agentTables = ["memories", "messages", "facts", "documents"];
function memoryReaders(store) {
  const fromWire = (wire) => memoryFromWire(wire, store.agentId);
  async function getMemories(params) {
    if (Number(params.offset) < 0) throw new RangeError("getMemories: offset must not be negative");
    const query = {
      table: tableOf("getMemories", params.tableName),
      roomId: text(params.roomId),
      worldId: text(params.worldId),
      // ElizaOS's bounds are inclusive, and Go's are not.
      after: params.start ? timeToWire(new Date(params.start).getTime() - 1) : void 0,
      before: params.end ? timeToWire(new Date(params.end).getTime() + 1) : void 0,
      oldestFirst: params.orderDirection === "asc",
      limit: count(params.limit ?? params.count),
      offset: count(params.offset)
    };
    if (params.agentId && params.agentId !== store.agentId) return [];
    return (await scan(store, query, filterOf(params))).map(fromWire);
  }
  async function getMemoriesByRoomIds(params) {
    const { tableName, limit } = params;
    const rooms = await found(params.roomIds.filter(Boolean), (roomId) => getMemories({ tableName, roomId, limit }));
    return page(newestFirst(rooms.flat()), limit);
  }
  async function countIn(query, conditions2) {
    if (Object.keys(conditions2.metadata ?? {}).length > 0)
      return (await scan(store, query, filterOf(conditions2))).length;
    const duplicates = conditions2.unique ? await scan(store, query, isDuplicate) : [];
    return Math.max(await store.countMemories(query) - duplicates.length, 0);
  }
  return {
    getMemories,
    getMemoriesByRoomIds,
    async getMemoryById(id) {
      const wire = await store.find("Memory", id);
      return wire ? fromWire(wire) : null;
    },
    async getMemoriesByIds(ids, tableName) {
      const wires = await found(ids, (id) => store.find("Memory", id));
      return newestFirst(wires.filter((wire) => !tableName || wire.table === tableName).map(fromWire));
    },
    /** Goes by the world's rooms, as a memory need not name its world. */
    async getMemoriesByWorldId(params) {
      const worldIds = (params.worldIds ?? [params.worldId]).filter(Boolean);
      const rooms = await each(worldIds, (worldId) => store.list("Rooms", { worldId }));
      return getMemoriesByRoomIds({
        tableName: params.tableName ?? "messages",
        roomIds: rooms.flat().map((room) => room.id),
        limit: params.limit ?? params.count
      });
    },
    async getAllMemories() {
      return (await each(agentTables, (tableName) => getMemories({ tableName }))).flat();
    },
    async countMemories(where, unique = true, tableName) {
      const params = typeof where === "object" ? where : { roomId: where, unique, tableName };
      const query = { table: tableOf("countMemories", params.tableName), entityId: text(params.entityId) };
      const counts = await found(params.roomIds ?? [params.roomId], (roomId) => countIn({ ...query, roomId }, params));
      return counts.reduce((sum, n) => sum + n, 0);
    }
  };
}
function tableOf(method, tableName) {
  if (!tableName) throw new TypeError(`${method} needs a tableName, such as "messages"`);
  return tableName;
}
var isDuplicate = { keep: (memory) => !isUnique(memory), entry: ["unique", false] };
function filterOf({ unique, metadata }) {
  if (!unique && !metadata) return void 0;
  const entries = Object.entries(metadata ?? {});
  return {
    keep: (memory) => (!unique || isUnique(memory)) && entries.every(([key, value]) => isDeepStrictEqual(memory.metadata?.[key], value)),
    entry: entries.find(([, value]) => value !== void 0)
  };
}
function newestFirst(memories) {
  return memories.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
}

// src/data/memory-writers.ts
import { randomUUID as randomUUID5 } from "node:crypto";
function memoryWriters(store) {
  async function put(wire, embedding2) {
    await store.write("PutMemories", [wire]);
    await putVector(store, wire, embedding2);
  }
  function createMemory(memory, tableName, unique = memory.unique) {
    const id = memory.id ?? randomUUID5();
    return store.exclusively(id, async () => {
      let wire = memoryToWire({ ...memory, id, unique }, tableName);
      if (memory.id && await store.find("Memory", id)) return id;
      if (unique === void 0 && await hasNearDuplicate(store, wire, memory.embedding)) {
        wire = memoryToWire({ ...memory, id, unique: false }, tableName);
      }
      await put(wire, memory.embedding);
      return id;
    });
  }
  function updateMemory({ id, content, metadata, embedding: embedding2 }) {
    return store.exclusively(id, async () => {
      const stored = await store.find("Memory", id);
      if (!stored) return false;
      if (content || metadata) {
        const old = memoryFromWire(stored, store.agentId);
        const memory = { ...old, content: content ?? old.content, metadata: metadata ?? old.metadata };
        await put(memoryToWire(memory, stored.table), embedding2);
      } else {
        await putVector(store, stored, embedding2);
      }
      return true;
    });
  }
  async function remove(memories) {
    const documents = new Set(memories.filter(isDocument).map((memory) => memory.id));
    const fragments = documents.size > 0 ? await scan(store, { table: "knowledge" }, fragmentOf(documents)) : [];
    const ids = [...memories, ...fragments].map((memory) => memory.id);
    if (ids.length > 0) await store.write("DeleteMemories", ids);
  }
  async function removeAll(query) {
    for (let more = true; more; ) {
      const memories = await store.list("Memories", { ...query, limit: pageSize });
      await remove(memories);
      more = memories.length === pageSize;
    }
  }
  async function deleteManyMemories(ids) {
    await remove(await found(ids, (id) => store.find("Memory", id)));
  }
  return {
    createMemory,
    updateMemory,
    deleteManyMemories,
    deleteMemory: (id) => deleteManyMemories([id]),
    async upsertMemory(memory, tableName) {
      if (!memory.id || !await updateMemory({ ...memory, id: memory.id })) await createMemory(memory, tableName);
    },
    async deleteAllMemories(rooms, tableName) {
      const table2 = tableOf("deleteAllMemories", tableName);
      const roomIds = [rooms].flat().filter(Boolean);
      await each(roomIds, (roomId) => removeAll({ table: table2, roomId }));
    },
    async clearAllAgentMemories() {
      await each(agentTables, (table2) => removeAll({ table: table2 }));
    }
  };
}
function isDocument(memory) {
  return memory.table === "documents" || memory.metadata?.type === "document";
}
function fragmentOf(documents) {
  const [only] = documents.size === 1 ? documents : [];
  return { keep: (memory) => documents.has(memory.metadata?.documentId), entry: ["documentId", only] };
}

// src/data/participants.ts
function participantMethods(store) {
  function addParticipant(entityId, roomId) {
    return store.exclusively(roomId + entityId, async () => {
      if (!await store.find("Participant", roomId, entityId))
        await store.write("PutParticipant", { roomId, entityId });
      return true;
    });
  }
  async function isRoomParticipant(roomId, entityId) {
    return await store.find("Participant", roomId, entityId) !== void 0;
  }
  async function getRoomsForParticipant(entityId) {
    return entityId ? (await store.list("Rooms", { entityId })).map((room) => room.id) : [];
  }
  return {
    addParticipant,
    isRoomParticipant,
    getRoomsForParticipant,
    ensureParticipantInRoom: async (entityId, roomId) => void await addParticipant(entityId, roomId),
    async addParticipantsRoom(entityIds, roomId) {
      await each(entityIds, (entityId) => addParticipant(entityId, roomId));
      return true;
    },
    async removeParticipant(entityId, roomId) {
      const present = await isRoomParticipant(roomId, entityId);
      if (present) await store.write("DeleteParticipant", roomId, entityId);
      return present;
    },
    /** Gives the rooms that any of the entities is in. */
    async getRoomsForParticipants(entityIds) {
      return [...new Set((await each(entityIds, getRoomsForParticipant)).flat())];
    },
    async getParticipantsForRoom(roomId) {
      return (await store.list("Participants", roomId)).map((participant) => participant.entityId);
    },
    async getParticipantsForEntity(entityId) {
      const [wire, roomIds] = await Promise.all([store.find("Entity", entityId), getRoomsForParticipant(entityId)]);
      if (!wire) return [];
      const entity = entityFromWire(wire, store.agentId);
      return roomIds.map((roomId) => ({ id: pairId(roomId, entityId), entity }));
    },
    async getParticipantUserState(roomId, entityId) {
      return (await store.find("Participant", roomId, entityId))?.attention ?? null;
    },
    setParticipantUserState(roomId, entityId, state) {
      return store.exclusively(roomId + entityId, async () => {
        if (!await isRoomParticipant(roomId, entityId)) return;
        await store.write("PutParticipant", { roomId, entityId, attention: state ?? void 0 });
      });
    }
  };
}

// src/data/relationships.ts
var sourceKey = (id) => `elizaos:relationship:${id}`;
function relationshipMethods(store) {
  async function relationshipsOf(entityId) {
    return (await store.list("Relationships", entityId)).map((wire) => relationshipFromWire(wire, store.agentId));
  }
  async function noteSource(pair) {
    const key = sourceKey(idOf(pair));
    if (!await store.find("Cache", key)) await store.write("PutCache", key, pair.sourceEntityId);
  }
  async function getRelationship(pair) {
    const id = idOf(pair);
    const relationship = (await relationshipsOf(pair.sourceEntityId)).find((stored) => stored.id === id);
    if (relationship) await noteSource(relationship);
    return relationship ?? null;
  }
  async function getRelationshipById(id) {
    const source = await store.find("Cache", sourceKey(id));
    if (typeof source !== "string") return void 0;
    return (await relationshipsOf(source)).find((relationship) => relationship.id === id);
  }
  function createRelationship(relationship) {
    const id = idOf(relationship);
    return store.exclusively(id, async () => {
      if (await getRelationship(relationship)) return false;
      await noteSource(relationship);
      const createdAt = (/* @__PURE__ */ new Date()).toISOString();
      await store.write("PutRelationship", relationshipToWire({ ...relationship, createdAt }));
      return true;
    });
  }
  return {
    getRelationship,
    createRelationship,
    getRelationshipsByIds: (ids) => found(ids, getRelationshipById),
    /** Selects the relationships that have any of the tags. */
    async getRelationships({ entityId, entityIds, tags, limit, offset }) {
      const all = (await each(entityIds ?? (entityId ? [entityId] : []), relationshipsOf)).flat();
      const distinct = [...new Map(all.map((relationship) => [relationship.id, relationship])).values()];
      const tagged = distinct.filter(
        (relationship) => !tags?.length || tags.some((tag) => relationship.tags.includes(tag))
      );
      const selected = page(tagged, limit, offset);
      await each(selected, noteSource);
      return selected;
    },
    createRelationships(relationships) {
      return each(relationships, (relationship) => createRelationship(relationship).then(() => idOf(relationship)));
    },
    updateRelationship(relationship) {
      return store.exclusively(idOf(relationship), async () => {
        const stored = await getRelationship(relationship);
        const { tags, metadata } = relationship;
        if (stored) await store.write("PutRelationship", relationshipToWire({ ...stored, tags, metadata }));
      });
    },
    async deleteRelationships(ids) {
      await each(await found(ids, getRelationshipById), async ({ id, sourceEntityId, targetEntityId }) => {
        await store.write("DeleteRelationship", sourceEntityId, targetEntityId);
        await store.write("DeleteCache", sourceKey(id));
      });
    }
  };
}
function idOf(pair) {
  return pairId(pair.sourceEntityId, pair.targetEntityId);
}

// src/data/rooms.ts
function roomMethods(store) {
  const worlds = store.table("World", worldToWire, worldFromWire);
  const rooms = store.table("Room", roomToWire, roomFromWire);
  const deleteRoom = (id) => store.write("DeleteRoom", id);
  async function getRoomsByWorld(worldId) {
    return worldId ? (await store.list("Rooms", { worldId })).map(rooms.read) : [];
  }
  return {
    getWorld: worlds.get,
    getAllWorlds: async () => (await store.list("Worlds")).map(worlds.read),
    createWorld: worlds.create,
    ensureWorldExists: async (world) => void await worlds.create(world),
    updateWorld: worlds.update,
    removeWorld: (id) => store.write("DeleteWorld", id),
    getRoom: rooms.get,
    getRoomsByIds: (ids) => found(ids, rooms.get),
    getRoomsByWorld,
    getRooms: getRoomsByWorld,
    createRoom: rooms.create,
    createRooms: (all) => each(all, rooms.create),
    ensureRoomExists: async (room) => void await rooms.create(room),
    updateRoom: rooms.update,
    deleteRoom,
    async deleteRoomsByWorldId(worldId) {
      await each(await getRoomsByWorld(worldId), (room) => deleteRoom(room.id));
    }
  };
}

// src/data/tasks.ts
import { randomUUID as randomUUID6 } from "node:crypto";
function taskMethods(store) {
  const fromWire = (wire) => taskFromWire(wire, store.agentId);
  return {
    /** Leaves a task that already has the id as it is. */
    async createTask(task) {
      const id = task.id ?? randomUUID6();
      await store.create("Task", taskToWire({ ...task, id, updatedAt: Date.now() }));
      return id;
    },
    async getTask(id) {
      const wire = await store.find("Task", id);
      return wire ? fromWire(wire) : null;
    },
    /** Selects the tasks that have all of the tags. */
    async getTasks({ roomId, entityId, tags, limit, offset } = {}) {
      const wires = await store.list("Tasks", { roomId: text(roomId), tags: texts(tags) });
      const selected = wires.filter((wire) => !entityId || !wire.entityId || wire.entityId === entityId);
      return page(selected, limit, offset).map(fromWire);
    },
    async getTasksByName(name) {
      return name ? (await store.list("Tasks", { name })).map(fromWire) : [];
    },
    updateTask(id, patch) {
      return store.update("Task", id, (stored) => {
        const task = { ...patched(fromWire(stored), patch), id, updatedAt: Date.now() };
        return { ...stored, ...taskToWire(task) };
      });
    },
    deleteTask: (id) => store.exclusively(id, () => store.write("DeleteTask", id))
  };
}

// src/data/unsupported.ts
var byEntity = "Elizago finds components by their entity; use getComponents and updateComponent";
var byRoom = "Elizago finds entities by id or by room; use getEntitiesByIds or getEntitiesForRoom";
function unsupported(method, remedy) {
  return () => Promise.reject(new Error(`${method} is not supported: ${remedy}`));
}
var unsupportedMethods = {
  transaction: unsupported("transaction", "make the calls one by one, or use a drizzle schema and runtime.db"),
  getComponentsByIds: unsupported("getComponentsByIds", byEntity),
  getComponentsByType: unsupported("getComponentsByType", byEntity),
  patchComponent: unsupported("patchComponent", byEntity),
  patchComponents: unsupported("patchComponents", byEntity),
  patchComponentField: unsupported("patchComponentField", byEntity),
  queryEntities: unsupported("queryEntities", byRoom),
  getEntitiesByNames: unsupported("getEntitiesByNames", byRoom),
  searchEntitiesByName: unsupported("searchEntitiesByName", byRoom)
};

// src/data/index.ts
function createDataMethods(host, agentId, character) {
  const store = new Store(host, agentId);
  const single = singleMethods(store, character);
  return {
    ...lifecycle,
    ...single,
    ...batchMethods(single),
    ...connectionMethods(store, single),
    ...unsupportedMethods
  };
}
function singleMethods(store, character) {
  return {
    ...agentMethods(store.agentId, character),
    ...memoryReaders(store),
    ...memoryWriters(store),
    ...vectorMethods(store),
    ...entityMethods(store),
    ...relationshipMethods(store),
    ...roomMethods(store),
    ...participantMethods(store),
    ...taskMethods(store),
    ...cacheMethods(store),
    ...logMethods(store)
  };
}
var lifecycle = {
  /** The runtime replaces this, and `getConnection`, once a plugin's schema has opened a database. */
  db: void 0,
  async getConnection() {
    throw new Error(
      "getConnection: Elizago's store has no SQL connection; give the plugin a drizzle schema and use runtime.db"
    );
  },
  async initialize() {
  },
  async init() {
  },
  async close() {
  },
  isReady: async () => true
};

// src/turn/results.ts
function normalizeResult(returned) {
  if (typeof returned === "string") return { success: true, text: returned };
  if (!isObject(returned)) return { success: returned !== false };
  return { ...returned, success: returned.success !== false };
}
function providerResultToWire({ text: text3, values, data }) {
  return { text: toText(text3), values: isEmpty(values) ? void 0 : toFields(values), data: toFields(data) };
}
function resultToWire(result) {
  const wire = providerResultToWire(result);
  if (typeof result.continueChain === "boolean") wire.chain = result.continueChain ? "continue" : "stop";
  return wire;
}
function resultFromWire({ chain, ...rest }, error) {
  return { ...rest, success: !error, ...error && { error }, ...chain && { continueChain: chain === "continue" } };
}

// src/events/payloads.ts
function payloadFromWire(event, agentId) {
  const message = event.message && memoryFromWire(event.message, agentId);
  const entity = event.entity && entityFromWire(event.entity, agentId);
  const room = event.room && roomFromWire(event.room, agentId);
  const world = event.world && worldFromWire(event.world, agentId);
  const common = {
    source: message?.content.source ?? room?.source ?? "elizago",
    message,
    entity,
    room,
    world,
    messageId: message?.id,
    entityId: entity?.id ?? message?.entityId,
    roomId: room?.id ?? message?.roomId,
    worldId: world?.id ?? room?.worldId ?? message?.worldId,
    channelId: room?.channelId,
    metadata: entity?.metadata,
    name: event.name,
    error: event.error
  };
  const present = Object.entries(common).filter(([, value]) => value !== void 0);
  return { ...Object.fromEntries(present), ...keysOfFamily(event, message), ...event.data };
}
function keysOfFamily(event, message) {
  const { type, name, error, usage } = event;
  const now = Date.now();
  const startTime = message?.createdAt ?? now;
  switch (type) {
    case "RUN_STARTED":
      return { runId: message?.id, startTime, status: "started" };
    case "RUN_ENDED":
    case "RUN_TIMEOUT": {
      const status = type === "RUN_TIMEOUT" ? "timeout" : "completed";
      return { runId: message?.id, startTime, endTime: now, duration: now - startTime, status };
    }
    case "ACTION_STARTED":
      return { world: message?.worldId, content: { actions: [name], actionStatus: "executing" } };
    case "ACTION_COMPLETED": {
      const actionResult = resultFromWire(event.result ?? {}, error);
      const actionStatus = error ? "failed" : "completed";
      return {
        world: message?.worldId,
        content: { text: actionResult.text, actions: [name], actionStatus, actionResult }
      };
    }
    case "EVALUATOR_STARTED":
      return { evaluatorId: message?.id, evaluatorName: name, startTime: now };
    case "EVALUATOR_COMPLETED":
      return { evaluatorId: message?.id, evaluatorName: name, completed: !error, error: error && new Error(error) };
    case "MODEL_USED": {
      const { input = 0, output = 0 } = usage ?? {};
      return { type: name, prompt: "", tokens: { prompt: input, completion: output, total: input + output } };
    }
    case "WORLD_JOINED":
    case "WORLD_CONNECTED":
    case "WORLD_LEFT":
      return { rooms: [], entities: [] };
    default:
      return {};
  }
}
function payloadToWire(type, payload) {
  const event = { type };
  const data = {};
  for (const [key, value] of Object.entries(payload)) {
    const isRecord = isPlainObject(value) && typeof value.id === "string";
    if (key === "message" && isMessage(value)) event.message = memoryToWire(value, "messages");
    else if (key === "world" && isRecord) event.world = worldToWire(value);
    else if (key === "room" && isRecord) event.room = roomToWire(value);
    else if (key === "entity" && isRecord) event.entity = entityToWire(value);
    else if (key === "error" && value) event.error = messageOf(value);
    else if (key !== "runtime" && !isLiveObject(value)) data[key] = value;
  }
  if (type === "MODEL_USED") {
    const { usage, model } = reportedUse(payload);
    return { ...event, name: String(payload.type ?? ""), usage, data: toFields({ ...data, model }) };
  }
  return { ...event, data: toFields(data) };
}
function reportedUse({ tokens, model, modelName }) {
  const count2 = (key) => Math.max(Math.round(Number(isObject(tokens) && tokens[key])) || 0, 0);
  const output = count2("completion");
  const input = count2("prompt") || Math.max(count2("total") - output, 0);
  return {
    usage: { input, output: Math.max(output, count2("total") - input) },
    model: [modelName, model].find((name) => typeof name === "string")
  };
}
function isMessage(value) {
  return isPlainObject(value) && isObject(value.content) && typeof value.roomId === "string";
}
function isLiveObject(value) {
  return !(value instanceof Date || Array.isArray(value) || isPlainObject(value)) && isObject(value);
}

// src/events/events.ts
function createEvents({ peer: peer2, registry, runtime }, claimUsage) {
  const subscribed = /* @__PURE__ */ new Set();
  function subscribe() {
    for (const type in runtime.events) {
      if (subscribed.has(type)) continue;
      subscribed.add(type);
      registry.add({ kind: "event", type }, type);
    }
  }
  registry.watch(subscribe);
  async function dispatch(type, payload) {
    const outcomes = await Promise.allSettled((runtime.events[type] ?? []).map(async (listener) => listener(payload)));
    return outcomes.flatMap((outcome) => outcome.status === "rejected" ? [messageOf(outcome.reason)] : []);
  }
  async function storeAnnounced(type, payload) {
    if (type === "WORLD_JOINED" || type === "WORLD_CONNECTED") {
      const { world, rooms = [], entities = [], source = "", onComplete } = payload;
      if (world) await runtime.ensureConnections(entities, rooms, source, world);
      onComplete?.();
    } else if (type === "ENTITY_JOINED") {
      const { entityId, roomId, worldId, source, metadata } = payload;
      if (!entityId || !roomId || !worldId) return;
      const names = { userName: metadata?.username, name: metadata?.displayName };
      await runtime.ensureConnection({ entityId, roomId, worldId, source, ...names });
    }
  }
  async function emit(type, payload) {
    if (type === "MODEL_USED" && claimUsage(payload)) return;
    const { message, callback, onComplete } = payload;
    if (type === "MESSAGE_RECEIVED" && isMessage(message) && typeof callback === "function") {
      try {
        await runtime.messageService?.handleMessage(runtime, message, callback);
      } finally {
        if (typeof onComplete === "function") onComplete();
      }
      return;
    }
    await storeAnnounced(type, payload);
    for (const error of await dispatch(type, payload)) runtime.logger.warn({ event: type, error }, "a listener failed");
    await peer2.call("emit", { event: payloadToWire(type, payload), handled: true });
  }
  registry.serve("event", async (type, { event }) => {
    const errors = await dispatch(type, { ...payloadFromWire(event, runtime.agentId), runtime });
    if (errors.length > 0) throw new Error(errors.join("; "));
  });
  return {
    events: {},
    getEvent: ((type) => runtime.events[type]),
    registerEvent(type, listener) {
      runtime.events[type] = [...runtime.events[type] ?? [], listener];
      subscribe();
    },
    unregisterEvent(type, listener) {
      const listeners = runtime.events[type];
      if (listeners) runtime.events[type] = listeners.filter((other) => other !== listener);
    },
    async emitEvent(types, given) {
      const payload = { source: "runtime", ...isObject(given) ? given : {}, runtime };
      for (const type of [types].flat()) {
        await emit(type, payload).catch((error) => {
          runtime.logger.warn({ event: type, error: messageOf(error) }, "an event was not handled");
        });
      }
    }
  };
}

// src/logger.ts
import { format, inspect as inspect2 } from "node:util";
var levels = ["debug", "info", "warn", "error"];
var aliases = { trace: "debug", fatal: "error" };
function createLogger(peer2, threshold, bindings = {}) {
  const at = (level) => (...args) => {
    if (rank(level) < rank(logger.level)) return;
    const fields = Object.assign({}, bindings, ...args.filter(isPlainObject));
    const attrs = Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, attribute(value)]));
    peer2.notify("log", { level, message: format(...args.filter((arg) => !isPlainObject(arg))), attrs });
  };
  const logger = {
    level: threshold,
    trace: at("debug"),
    debug: at("debug"),
    info: at("info"),
    log: at("info"),
    success: at("info"),
    progress: at("info"),
    warn: at("warn"),
    error: at("error"),
    fatal: at("error"),
    clear: () => {
    },
    // The log is not a screen.
    child: (more) => createLogger(peer2, logger.level, { ...bindings, ...more })
  };
  return logger;
}
function rank(name) {
  const index = levels.indexOf(aliases[name] ?? name);
  return index < 0 ? levels.indexOf("info") : index;
}
function attribute(value) {
  const isScalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return isScalar ? value : inspect2(value, { breakLength: Infinity, maxStringLength: null });
}

// src/models/media.ts
async function mediaToWire(source, type) {
  if (typeof source === "string") {
    const inline = /^data:([^;,]*)[^,]*;base64,/.exec(source);
    return inline ? { type: inline[1], data: source.slice(inline[0].length) } : { type, url: source };
  }
  const bytes = toBuffer(source) ?? await readAll(source);
  return bytes && { type: source instanceof Blob && source.type || type, data: bytes.toString("base64") };
}
async function readAll(source) {
  if (source instanceof Blob) return Buffer.from(await source.arrayBuffer());
  if (!isObject(source) || !(Symbol.asyncIterator in source)) return void 0;
  const chunks = [];
  for await (const chunk of source) chunks.push(chunk);
  return Buffer.concat(chunks);
}
function mediaUrl({ url, type, data } = {}) {
  return url ?? `data:${type ?? "application/octet-stream"};base64,${data ?? ""}`;
}
function mediaBytes({ data = "" } = {}) {
  return Buffer.from(data, "base64");
}

// src/models/codecs.ts
var textTypes = /* @__PURE__ */ new Set(["TEXT_SMALL", "TEXT_LARGE", "REASONING_SMALL", "REASONING_LARGE", "TEXT_COMPLETION"]);
var integerSampling = /* @__PURE__ */ new Set(["maxTokens", "topK", "seed"]);
var realSampling = /* @__PURE__ */ new Set([
  "temperature",
  "topP",
  "minP",
  "repetitionPenalty",
  "frequencyPenalty",
  "presencePenalty"
]);
function isTextType(type) {
  return textTypes.has(type);
}
function named(params, mainKey) {
  return isPlainObject(params) ? params : { [mainKey]: params };
}
function promptRequest(params) {
  const { prompt, system, schema, stopSequences, stream: _stream, onStreamChunk: _onStreamChunk, ...rest } = params;
  const sampling = Array.isArray(stopSequences) ? { stop: stopSequences } : {};
  const options = {};
  for (const [key, value] of Object.entries(rest)) {
    if (typeof value === "number" && integerSampling.has(key)) sampling[key] = Math.round(value);
    else if (typeof value === "number" && realSampling.has(key)) sampling[key] = value;
    else options[key] = value;
  }
  const jsonSchema = isPlainObject(schema) ? toFields(schema) : void 0;
  return { prompt: toText(prompt), system: toText(system), schema: jsonSchema, sampling, options: toFields(options) };
}
function promptParams({ prompt = "", system, schema, sampling, options }) {
  const { stop, ...tuning } = sampling ?? {};
  return { ...options, ...tuning, prompt, ...system && { system }, ...schema && { schema }, stopSequences: stop };
}
function parseJson(text3 = "") {
  try {
    return JSON.parse(text3);
  } catch {
    return text3;
  }
}
var text2 = {
  toRequest: (params) => promptRequest(named(params, "prompt")),
  toResult: (response) => response.text ?? "",
  toParams: promptParams,
  toResponse: (result) => ({ text: toText(isObject(result) && "text" in result ? result.text : result) })
};
var json = {
  toRequest: text2.toRequest,
  toResult: (response) => response.media?.[0]?.data ? mediaBytes(response.media[0]) : parseJson(response.text),
  toParams: promptParams,
  async toResponse(result) {
    const media = typeof result === "string" ? void 0 : await mediaToWire(result);
    return media ? { media: [media] } : { text: toText(result) };
  }
};
var embedding = {
  // Null asks for any vector of the model's width.
  toRequest: (params) => ({ inputs: [toText(named(params, "text").text) ?? "width"] }),
  toResult: (response) => response.vectors?.[0] ?? [],
  toParams: ({ inputs, options }) => ({ ...options, text: inputs?.[0] ?? "" }),
  toResponse(result) {
    if (!Array.isArray(result) && !ArrayBuffer.isView(result)) throw new Error("the handler returned no vector");
    return { vectors: [Array.from(result)] };
  }
};
var image = {
  toRequest: text2.toRequest,
  toResult: (response) => (response.media ?? []).map((media) => ({ url: mediaUrl(media) })),
  toParams: promptParams,
  async toResponse(result) {
    const images = [isPlainObject(result) ? result.images ?? result : result].flat();
    const media = await Promise.all(images.map((item) => mediaToWire(named(item, "url").url)));
    return { media: media.filter((item) => item !== void 0) };
  }
};
var imageDescription = {
  async toRequest(params) {
    const { imageUrl, ...rest } = named(params, "imageUrl");
    return { ...promptRequest(rest), media: await mediaToWire(imageUrl) };
  },
  toResult: ({ text: description = "" }) => ({ title: description.split(/[.\n]/, 1)[0]?.slice(0, 80), description }),
  toParams: (request) => ({ ...promptParams(request), imageUrl: mediaUrl(request.media) }),
  toResponse: (result) => ({ text: toText(named(result, "description").description) })
};
var transcription = {
  async toRequest(params) {
    const { audio, audioUrl, mimeType, ...rest } = named(params, "audio");
    return { ...promptRequest(rest), media: await mediaToWire(audio ?? audioUrl, toText(mimeType)) };
  },
  toResult: text2.toResult,
  // A bare Buffer is the one form of bytes that every handler takes.
  toParams: ({ media, prompt, options }) => media?.data ? mediaBytes(media) : { ...options, audioUrl: media?.url, prompt },
  toResponse: text2.toResponse
};
var speech = {
  toRequest(params) {
    const { text: prompt, ...rest } = named(params, "text");
    return promptRequest({ ...rest, prompt });
  },
  toResult: (response) => mediaBytes(response.media?.[0]),
  // Some handlers take nothing but a bare string.
  toParams: ({ prompt = "", options }) => options ? { ...options, text: prompt } : prompt,
  async toResponse(result) {
    const media = await mediaToWire(result);
    if (!media) throw new Error("the handler returned no audio");
    return { media: [media] };
  }
};
var codecs = {
  TEXT_EMBEDDING: embedding,
  IMAGE: image,
  IMAGE_DESCRIPTION: imageDescription,
  TRANSCRIPTION: transcription,
  TEXT_TO_SPEECH: speech,
  TEXT_TOKENIZER_DECODE: text2
};
function codecFor(type) {
  return codecs[type] ?? (isTextType(type) ? text2 : json);
}

// src/models/faults.ts
var tooLong = /context[ _](length|window)|(prompt|input) is too long|too many tokens/i;
var unreachable = /ECONN|ETIMEDOUT|EAI_AGAIN|UND_ERR|ConnectionRefused|fetch failed|cannot connect|timed? ?out/i;
var statusInMessage = /(?:status(?: code)?|HTTP|error|failed)\W{1,3}([45]\d\d)\b/i;
var maxCauses = 5;
function classifyFailure(error) {
  if (error instanceof RemoteError) return error;
  const causes = causesOf(error);
  const message = messageOf(error);
  const details = [message, ...causes.flatMap((cause) => [cause.message, cause.code])].join(" ");
  const status = causes.flatMap((cause) => [cause.statusCode, cause.status]).find(isFailureStatus) ?? (Number(statusInMessage.exec(details)?.[1]) || void 0);
  const isTemporary = status ? status === 408 || status === 429 || status >= 500 : unreachable.test(details);
  let fault = isTemporary ? "temporary" : "refused";
  if (!isTemporary && (status === 413 || tooLong.test(details))) fault = "prompt_too_long";
  return new RemoteError(message, { fault, status, retryAfterMs: causes.map(retryAfterMs).find(Boolean) });
}
function isFailureStatus(value) {
  return typeof value === "number" && value >= 400 && value < 600;
}
function causesOf(error) {
  const causes = [];
  for (let at = error; isObject(at) && causes.length < maxCauses; at = at.lastError ?? at.cause ?? at.response) {
    causes.push(at);
  }
  return causes;
}
function retryAfterMs(cause) {
  const headers = cause.responseHeaders ?? cause.headers;
  const value = headers instanceof Headers ? headers.get("retry-after") : isObject(headers) && headers["retry-after"];
  if (typeof value !== "string") return void 0;
  const delay2 = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1e3;
  return delay2 > 0 ? Math.round(delay2) : void 0;
}

// src/models/streams.ts
import { Readable } from "node:stream";
function isTextStream(result) {
  return isObject(result) && "textStream" in result;
}
async function drain(stream, onPiece) {
  const summary = ignorable(Promise.all([stream.text, stream.usage, stream.finishReason]));
  let text3 = "";
  for await (const piece of stream.textStream) {
    text3 += piece;
    await onPiece(piece);
  }
  const [whole2, usage, finishReason] = await summary;
  return {
    text: text3 || whole2,
    truncated: finishReason === "length",
    usage: usage && { input: usage.promptTokens ?? 0, output: usage.completionTokens ?? 0 }
  };
}
function openStream(call) {
  const pieces = new Readable({ objectMode: true, read() {
  } });
  const response = call((piece) => pieces.push(piece)).finally(() => pieces.push(null));
  async function* read() {
    yield* pieces;
    const { text: text3 } = await response;
    if (!pieces.readableDidRead && text3) yield text3;
  }
  const part = (pick) => ignorable(response.then(pick));
  return {
    textStream: read(),
    text: part(({ text: text3 }) => text3 ?? ""),
    finishReason: part(({ truncated }) => truncated ? "length" : "stop"),
    usage: part(
      ({ usage }) => usage && { promptTokens: usage.input, completionTokens: usage.output, totalTokens: usage.input + usage.output }
    )
  };
}

// src/models/serve.ts
var concurrentEmbeddings = 8;
function serveModels({ peer: peer2, registry, runtime }) {
  const reports = /* @__PURE__ */ new WeakMap();
  async function run(model, { request, stream = false }, inbound) {
    const codec = codecFor(model.type);
    const params = codec.toParams(request);
    const result = await model.handler(runtime, isTextType(model.type) ? { ...params, stream } : params);
    if (!isTextStream(result)) return codec.toResponse(result);
    let hasBegun = false;
    try {
      return await drain(result, (piece) => {
        hasBegun = true;
        throwIfCancelled(inbound);
        if (stream) peer2.notify("stream", { id: inbound.id, data: piece });
      });
    } catch (error) {
      if (!stream || hasBegun || inbound.cancelled || classifyFailure(error).data?.status) throw error;
      return run(model, { request }, inbound);
    }
  }
  async function embed(model, request, inbound) {
    const embedOne = async (input) => {
      throwIfCancelled(inbound);
      return (await run(model, { request: { ...request, inputs: [input] } }, inbound)).vectors ?? [];
    };
    return { vectors: (await each(request.inputs ?? [], embedOne, concurrentEmbeddings)).flat() };
  }
  registry.serve("model", async (model, params, inbound) => {
    const report = { usage: { input: 0, output: 0 }, model: model.type };
    reports.set(inbound, report);
    try {
      const isEmbedding = model.type === "TEXT_EMBEDDING";
      const response = await (isEmbedding ? embed(model, params.request, inbound) : run(model, params, inbound));
      const { usage } = report.usage.input + report.usage.output > 0 ? report : response;
      return { ...response, usage, model: report.model };
    } catch (error) {
      const { message, data } = classifyFailure(error);
      throw new RemoteError(message, { ...data, ...report });
    }
  });
  return (payload) => {
    const report = peer2.serving && reports.get(peer2.serving);
    if (!report) return false;
    const { usage, model = report.model } = reportedUse(payload);
    report.usage.input += usage.input;
    report.usage.output += usage.output;
    report.model = model;
    return true;
  };
}
function throwIfCancelled({ cancelled }) {
  if (cancelled) throw new RemoteError("the call was cancelled", { kind: "cancelled" });
}

// src/models/models.ts
function createModels(context, settings) {
  const { peer: peer2, registry, runtime } = context;
  const own = /* @__PURE__ */ new Map();
  function preferredOwn(type, provider) {
    const first = registry.mirrored("model").filter((model) => model.type === type && (!provider || (model.provider ?? model.plugin) === provider)).sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0))[0];
    return own.get(first?.id ?? "");
  }
  async function callHost(type, params, provider, stream) {
    const codec = codecFor(type);
    const request = { ...await codec.toRequest(params), provider };
    const call = (onPiece) => peer2.call("useModel", { type, request, stream }, onPiece);
    return stream ? openStream(call) : codec.toResult(await call());
  }
  async function useModel(type, params, provider) {
    await registry.sync();
    const { onStreamChunk, ...rest } = isPlainObject(params) ? params : {};
    const stream = isTextType(type) && (rest.stream ?? Boolean(onStreamChunk));
    const direct = survivesTheWire(type, params) ? void 0 : preferredOwn(type, provider);
    const result = direct ? await direct.handler(runtime, stream ? { ...rest, stream } : params) : await callHost(type, params, provider, stream);
    return onStreamChunk && isTextStream(result) ? (await drain(result, onStreamChunk)).text : result;
  }
  const members = {
    useModel,
    registerModel(type, handler2, provider, priority = 0) {
      const model = { type, provider, handler: handler2 };
      const name = type === "TEXT_EMBEDDING" ? embeddingName(provider, settings) : provider;
      const id = registry.add(
        { kind: "model", type, name, provider, priority: Math.round(priority), chat: false },
        model
      );
      own.set(id, model);
    },
    getModel(type) {
      const exists = [...own.values(), ...registry.mirrored("model")].some((model) => model.type === type);
      return exists ? (_runtime, params) => useModel(type, params) : void 0;
    },
    async addEmbeddingToMemory(memory) {
      if (memory.embedding) return memory;
      const { text: text3 } = memory.content;
      if (!text3) throw new Error("addEmbeddingToMemory needs a memory with text");
      if (runtime.getModel("TEXT_EMBEDDING")) memory.embedding = await runtime.useModel("TEXT_EMBEDDING", { text: text3 });
      return memory;
    },
    /** Has nothing to add: Elizago queues every memory that is stored without a vector. */
    async queueEmbeddingGeneration() {
    },
    async generateText(input, { includeCharacter = true, modelType = "TEXT_LARGE", ...tuning } = {}) {
      if (!input?.trim()) throw new Error("generateText needs a prompt that is not empty");
      const prompt = includeCharacter ? `${introduce(runtime.character)}

${input}`.trimStart() : input;
      const result = await useModel(modelType, { ...tuning, prompt });
      return { text: isTextStream(result) ? await result.text : String(result) };
    }
  };
  return { members, claimUsage: serveModels(context) };
}
function survivesTheWire(type, params) {
  if (type === "TEXT_EMBEDDING") return params !== null && params !== void 0;
  if (!isTextType(type) && type !== "OBJECT_SMALL" && type !== "OBJECT_LARGE") return false;
  return isPlainObject(params) && typeof params.prompt === "string" && (!params.schema || isPlainObject(params.schema));
}
function embeddingName(provider, settings) {
  const choices = Object.entries({ ...process.env, ...settings }).filter(([key, value]) => /EMBED\w*_(MODEL|DIMENSIONS?|PROVIDER)$/.test(key) && value).map(([key, value]) => `${key}=${value}`);
  return [provider, ...choices.sort()].join(" ");
}
function introduce({ name, bio, system, style }) {
  const about = [bio].flat().join(" ");
  const rules = [...style?.all ?? [], ...style?.chat ?? []].map((rule) => `- ${rule}`).join("\n");
  return [about && `# About ${name}
${about}`, system, rules && `Style:
${rules}`].filter(Boolean).join("\n\n");
}

// src/models/structured.ts
async function promptForFields(runtime, request) {
  const { state, params, schema, options = {} } = request;
  const template = typeof params.prompt === "function" ? params.prompt({ state }) : params.prompt;
  const layout = schema.map(({ field, description = "" }) => `  <${field}>${description}</${field}>`).join("\n");
  const prompt = `${fill(template, state)}

Answer with this XML alone:
<response>
${layout}
</response>`;
  const required = options.requiredFields ?? schema.filter((row) => row.required).map((row) => row.field);
  const type = options.modelSize === "small" ? "TEXT_SMALL" : "TEXT_LARGE";
  for (let attempt = 0; attempt <= (options.maxRetries ?? 1); attempt++) {
    const answer2 = await runtime.useModel(type, { ...params, prompt, stream: false }, options.model);
    const found2 = schema.map(({ field }) => [field, element(answer2, field)]).filter(([, text3]) => text3 !== void 0);
    const fields = Object.fromEntries(found2);
    if (found2.length > 0 && required.every((field) => fields[field])) return fields;
  }
  return null;
}
function fill(template, state) {
  const scope = { ...state, ...state.values };
  return template.replace(
    /\{{2,3}\s*([\w.]+)\s*\}{2,3}/g,
    (_match, path) => toText(valueAt(scope, path)) ?? ""
  );
}
function element(xml, name) {
  const start = xml.indexOf(`<${name}>`);
  const end = xml.indexOf(`</${name}>`, start);
  return start < 0 || end < 0 ? void 0 : xml.slice(start + name.length + 2, end).trim();
}

// src/registry.ts
import { AsyncLocalStorage } from "node:async_hooks";
var Registry = class {
  constructor(peer2, logger, defaultPlugin) {
    this.peer = peer2;
    this.logger = logger;
    this.defaultPlugin = defaultPlugin;
  }
  peer;
  logger;
  defaultPlugin;
  #entries = /* @__PURE__ */ new Map();
  #owner = new AsyncLocalStorage();
  #watchers = [];
  #queue = Promise.resolve();
  /** The last addition in the queue, for as long as more components can join it. */
  #openAddition;
  #mirrored = [];
  /** The plugin whose code is running. */
  get owner() {
    return this.#owner.getStore() ?? this.defaultPlugin;
  }
  runAs(plugin, work) {
    return this.#owner.run(plugin, work);
  }
  /** Runs `work` with the item that was added under `id`, as its plugin. */
  use(id, work) {
    const entry = this.#entries.get(id);
    if (!entry) throw new RemoteError(`the component ${id} has been removed`, { kind: "not_found" });
    return this.#owner.run(entry.plugin, work, entry.item);
  }
  /** Serves the host's calls of one name to components. `work` gets the item that the call's id names. */
  serve(method, work) {
    this.peer.handle({
      [method]: (params, request) => this.use(params.id, (item) => work(item, params, request))
    });
  }
  /** Registers an item at once, notifies the host soon after, and returns an id that is the same in every run. */
  add(component, item) {
    const plugin = this.owner;
    const { kind, type, method, path, name } = component;
    const stem = `${plugin}/${kind}/${path ? `${method} ${path}` : type ?? name}`;
    let id = stem;
    for (let copy = 2; this.#entries.has(id); copy++) id = `${stem}#${copy}`;
    this.#entries.set(id, { plugin, item });
    if (this.#openAddition?.plugin !== plugin) {
      const addition = { plugin, components: [] };
      this.enqueue(() => this.#send(addition));
      this.#openAddition = addition;
    }
    this.#openAddition.components.push({ ...component, id });
    return id;
  }
  remove(ids) {
    for (const id of ids) this.#entries.delete(id);
    this.enqueue(() => this.peer.call("remove", { ids }));
  }
  /** Queues a change to the agent behind those made before it. No caller waits for it, so a failure is logged. */
  enqueue(change) {
    this.#openAddition = void 0;
    this.#queue = this.#queue.then(() => this.peer.detached(change)).catch((error) => this.logger.warn({ error: messageOf(error) }, "Elizago refused a plugin's change"));
  }
  /** Adds a check for changes that plugins make in place, which nothing announces. */
  watch(check) {
    this.#watchers.push(check);
  }
  /** Resolves when the host knows of every change so far. */
  async sync() {
    for (const check of this.#watchers) check();
    await this.#queue;
  }
  /** Takes the host's list of the agent's components. */
  mirror(components) {
    this.#mirrored = components;
  }
  /** The agent's components of one kind, in the host's order. Those of other processes have no id. */
  mirrored(kind) {
    return this.#mirrored.filter((component) => component.kind === kind);
  }
  async #send(addition) {
    if (this.#openAddition === addition) this.#openAddition = void 0;
    const { plugin, components } = addition;
    try {
      await this.peer.call("add", addition);
    } catch (error) {
      if (components.length > 1) {
        for (const component of components) await this.#send({ plugin, components: [component] });
      } else {
        this.logger.warn({ component: components[0]?.id, error: messageOf(error) }, "a component was left out");
      }
    }
  }
};

// src/routes/routes.ts
import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";

// src/component-list.ts
var ComponentList = class {
  constructor(context, items, describe) {
    this.context = context;
    this.items = items;
    this.describe = describe;
    context.registry.watch(() => this.#reconcile());
  }
  context;
  items;
  describe;
  #ids = /* @__PURE__ */ new Map();
  #standIns = /* @__PURE__ */ new WeakSet();
  /** The item behind each cover. */
  #covered = /* @__PURE__ */ new WeakMap();
  register(item) {
    this.items().push(item);
    this.#reconcile();
  }
  /** Lists objects that stand for the components of other processes, in place of the previous ones. */
  setStandIns(standIns) {
    const items = this.items();
    const own = items.filter((item) => !this.#standIns.has(item));
    for (const standIn of standIns) this.#standIns.add(standIn);
    items.splice(0, items.length, ...standIns, ...own);
  }
  /** Lists a cover in place of the item that has `id`. The host's calls still reach the item. */
  cover(id, coverOf) {
    const items = this.items();
    for (const [at, item] of items.entries()) {
      if (!this.#ids.get(item)?.includes(id)) continue;
      const cover = coverOf(item);
      this.#covered.set(cover, item);
      items[at] = cover;
    }
  }
  has(item) {
    return this.#uncovered().has(item);
  }
  #uncovered() {
    return new Set(this.items().map((item) => this.#covered.get(item) ?? item));
  }
  #reconcile() {
    const { registry, runtime } = this.context;
    const listed = this.#uncovered();
    for (const [item, ids] of this.#ids) {
      if (listed.has(item)) continue;
      this.#ids.delete(item);
      registry.remove(ids);
    }
    for (const item of listed) {
      if (this.#ids.has(item) || this.#standIns.has(item)) continue;
      const ids = [];
      this.#ids.set(item, ids);
      try {
        for (const component of [this.describe(item)].flat()) ids.push(registry.add(component, item));
      } catch (error) {
        runtime.logger.warn({ plugin: registry.owner, error: messageOf(error) }, "a component was left out");
      }
    }
  }
};

// src/routes/files.ts
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, extname, join as join3, resolve as resolve3 } from "node:path";
import { pipeline } from "node:stream/promises";

// src/routes/request.ts
import { parse } from "node:querystring";

// src/routes/patterns.ts
var wildcard = "wildcard";
function toMuxPatterns(path) {
  const segments = path.split("/").filter(Boolean);
  const patterns = [];
  let pattern = "";
  for (const [index, segment] of segments.entries()) {
    const [, name, optional] = /^:([A-Za-z_]\w*)(\?)?$/.exec(segment) ?? [];
    const rest = index === segments.length - 1 && /^\*([A-Za-z_]\w*)?$/.exec(segment);
    if (optional) patterns.push(pattern);
    if (name) pattern += `/{${name}}`;
    else if (rest) pattern += `/{${rest[1] ?? wildcard}...}`;
    else if (!/^:|[*{}()?]/.test(segment)) pattern += `/${segment}`;
    else throw new Error(`the route ${path} cannot be served: make "${segment}" plain text, a :name or a final *`);
  }
  return [...patterns, pattern].map((each2) => each2 || "/{$}");
}

// src/routes/request.ts
var maxBodyBytes = 32 * 1024 * 1024;
var HttpError = class extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
  status;
};
async function extendRequest(request, runtime) {
  const { headers, url = "/" } = request;
  const [path = "/", query = ""] = url.split(/\?(.*)/s);
  const { [wildcard]: rest, ...params } = Object.fromEntries(
    new URLSearchParams(String(headers["x-elizago-params"] ?? ""))
  );
  for (const name of ["token", "route", "params"]) delete headers[`x-elizago-${name}`];
  const header = (name) => headers[name.toLowerCase()];
  return Object.assign(request, {
    runtime,
    path,
    originalUrl: url,
    protocol: "http",
    query: { ...parse(query) },
    params: rest === void 0 ? params : { ...params, 0: rest },
    get: header,
    header,
    ...await readBody(request)
  });
}
async function readBody(request) {
  const type = request.headers["content-type"] ?? "";
  const isJson = /^application\/([\w.-]+\+)?json\b/i.test(type);
  if (!isJson && !/^application\/x-www-form-urlencoded\b/i.test(type)) return { body: {} };
  const chunks = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBodyBytes) throw new HttpError(413, "The body may be at most 32 MiB.");
    chunks.push(chunk);
  }
  const rawBody = Buffer.concat(chunks);
  if (!isJson || size === 0) return { body: { ...parse(rawBody.toString()) }, rawBody };
  try {
    return { body: JSON.parse(rawBody.toString()), rawBody };
  } catch {
    throw new HttpError(400, "The body is not valid JSON.");
  }
}

// src/routes/files.ts
var mediaTypes = {
  avif: "image/avif",
  css: "text/css; charset=utf-8",
  csv: "text/csv; charset=utf-8",
  gif: "image/gif",
  htm: "text/html; charset=utf-8",
  html: "text/html; charset=utf-8",
  ico: "image/x-icon",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  js: "text/javascript; charset=utf-8",
  json: "application/json; charset=utf-8",
  map: "application/json; charset=utf-8",
  mjs: "text/javascript; charset=utf-8",
  mp3: "audio/mpeg",
  mp4: "video/mp4",
  ogg: "audio/ogg",
  otf: "font/otf",
  pdf: "application/pdf",
  png: "image/png",
  svg: "image/svg+xml",
  text: "text/plain; charset=utf-8",
  ttf: "font/ttf",
  txt: "text/plain; charset=utf-8",
  wasm: "application/wasm",
  wav: "audio/wav",
  webm: "video/webm",
  webmanifest: "application/manifest+json",
  webp: "image/webp",
  woff: "font/woff",
  woff2: "font/woff2",
  xml: "application/xml"
};
function mediaType(extension) {
  return mediaTypes[extension.replace(/^\./, "").toLowerCase()] ?? "application/octet-stream";
}
var hidden = /(^|[\\/])\.[^\\/]/;
async function sendFile(response, path, root) {
  const notFound = new HttpError(404, "There is no such file.");
  if (root !== void 0 && hidden.test(path)) throw notFound;
  const file = root === void 0 ? resolve3(path) : join3(root, path);
  const stats = await stat(file).catch(() => void 0);
  if (stats?.isDirectory()) return sendFile(response, "index.html", file);
  if (!stats?.isFile()) throw notFound;
  if (!response.hasHeader("content-type")) response.setHeader("content-type", mediaType(extname(file)));
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("content-length", stats.size);
  await pipeline(createReadStream(file), response);
}
async function sendFromFolder(response, root, path) {
  const stats = hidden.test(path) ? void 0 : await stat(join3(root, path)).catch(() => void 0);
  if (!stats?.isDirectory() || path === "" || path.endsWith("/")) return sendFile(response, path, root);
  const query = /\?.*/s.exec(response.req.url ?? "")?.[0] ?? "";
  response.writeHead(307, { location: `./${encodeURIComponent(basename(path))}/${query}` }).end();
}

// src/routes/response.ts
function extendResponse(response) {
  function finish(extension, body) {
    if (!response.headersSent && !response.hasHeader("content-type")) extended.type(extension);
    response.end(body);
    return extended;
  }
  function set(name, value = "") {
    const headers = typeof name === "string" ? { [name]: value } : name;
    for (const [key, each2] of Object.entries(headers)) response.setHeader(key, each2);
    return extended;
  }
  const extended = Object.assign(response, {
    locals: {},
    set,
    header: set,
    get: (name) => response.getHeader(name),
    type: (type) => set("content-type", type.includes("/") ? type : mediaType(type)),
    json: (value) => finish("json", JSON.stringify(whole(value)) ?? ""),
    sendStatus: (code) => extended.status(code).send(""),
    status(code) {
      response.statusCode = code;
      return extended;
    },
    send(body) {
      if (typeof body === "string" || body === void 0) return finish("html", body ?? "");
      return body instanceof Uint8Array ? finish("bin", body) : extended.json(body);
    },
    redirect(...args) {
      const [code, location] = args.length === 1 ? [302, args[0]] : args;
      set("location", location).status(code).send("");
    },
    sendFile(path, options, done = typeof options === "function" ? options : void 0) {
      sendFile(response, path, typeof options === "object" ? options.root : void 0).then(
        () => done?.(),
        (error) => done ? done(error) : sendFailure(response, error)
      );
      return extended;
    }
  });
  return extended;
}
function sendFailure(response, error) {
  if (response.writableEnded) return;
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, message } = explain(error);
  for (const name of response.getHeaderNames()) if (name.startsWith("content-")) response.removeHeader(name);
  response.writeHead(status, { "content-type": mediaType("json") });
  response.end(JSON.stringify({ success: false, error: { code: status, message } }));
}
function explain(error) {
  if (error instanceof HttpError) return error;
  if (/not found|^ENOENT\b/.test(messageOf(error))) return new HttpError(404, "The plugin's route did not find that.");
  return new HttpError(500, "The plugin's route failed; the server's log has the cause.");
}

// src/routes/routes.ts
function serveRoutes(context, token2) {
  const { peer: peer2, registry, runtime } = context;
  const routes = new ComponentList(context, () => runtime.routes, describe);
  let listening;
  function describe(route) {
    const prefix = `/${registry.owner}/`;
    const path = route.path.startsWith(prefix) ? route.path.slice(prefix.length) : route.path;
    const isFolder = !route.handler && route.filePath && !isFile(route.filePath) && !/\*\w*$/.test(path);
    return toMuxPatterns(isFolder ? `${path}/*` : path).map((pattern) => ({
      kind: "route",
      method: route.type === "STATIC" ? "GET" : route.type,
      path: pattern,
      name: route.name,
      public: route.public === true
    }));
  }
  async function serve({ handler: handler2, filePath, path }, incoming, response) {
    const request = await extendRequest(incoming, runtime);
    if (handler2) return handler2(request, extendResponse(response), runtime);
    if (!filePath) throw new Error("the route has neither a handler nor a filePath");
    if (isFile(filePath)) return sendFile(response, filePath);
    const wildcardName = /\*(\w+)$/.exec(path)?.[1] ?? 0;
    return sendFromFolder(response, filePath, request.params?.[wildcardName] ?? "");
  }
  async function receive(request, response) {
    const { "x-elizago-token": given = "", "x-elizago-route": id = "" } = request.headers;
    try {
      if (!isSameSecret(String(given), token2)) throw new HttpError(403, "This port serves only Elizago.");
      await registry.use(decodeURIComponent(String(id)), (route) => serve(route, request, response));
    } catch (error) {
      if (!(error instanceof HttpError)) runtime.logger.warn({ route: id, error: messageOf(error) }, "a route failed");
      sendFailure(response, error);
    }
  }
  async function listen() {
    const { createServer } = await import("node:http");
    const server = createServer(receive);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { port: server.address().port };
  }
  peer2.handle({
    listen() {
      listening ??= peer2.detached(listen);
      return listening;
    }
  });
  return (route) => routes.register({ ...route, path: `/${registry.owner}/${route.path.replace(/^\//, "")}` });
}
function isSameSecret(given, expected) {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

// src/senders.ts
import { randomUUID as randomUUID7 } from "node:crypto";
function createSenders({ peer: peer2, registry, runtime }) {
  const handlers = /* @__PURE__ */ new Map();
  const targets = /* @__PURE__ */ new Map();
  registry.serve("send", async (source, params) => {
    const room = roomFromWire(params.room, runtime.agentId);
    const target = { source, roomId: room.id, channelId: room.channelId, serverId: room.serverId };
    await handlers.get(source)?.(
      runtime,
      targets.get(params.message.id) ?? target,
      contentFromWire(params.message.content)
    );
  });
  return {
    registerSendHandler(source, handler2) {
      if (!handlers.has(source)) registry.add({ kind: "sender", name: source }, source);
      handlers.set(source, handler2);
    },
    async sendMessageToTarget(target, content) {
      const { source, channelId } = target;
      if (handlers.has(source)) await registry.sync();
      else if (!registry.mirrored("sender").some((sender) => sender.name === source)) {
        throw new Error(`no send handler is registered for the source ${source}: add that platform's plugin`);
      }
      const stored = target.roomId && await runtime.getRoom(target.roomId);
      const room = {
        ...stored ? roomToWire(stored) : { id: target.roomId },
        source,
        ...channelId && { channelId }
      };
      const message = { id: randomUUID7(), entityId: runtime.agentId, roomId: target.roomId, content };
      targets.set(message.id, target);
      await peer2.call("invoke", { method: "send", name: source, room, message: memoryToWire(message, "messages") }).finally(() => targets.delete(message.id));
    }
  };
}

// src/services.ts
import { setTimeout as delay } from "node:timers/promises";
var defaultStartupTimeoutMs = 3e4;
var waitingShare = 2 / 3;
function createServices({ peer: peer2, registry, runtime }) {
  let initialize = () => {
  };
  const initialized = new Promise((resolve4) => {
    initialize = resolve4;
  });
  let isInitialized = false;
  const launches = [];
  const running = [];
  const ofType = (type) => runtime.services.get(type) ?? [];
  async function launch(definition) {
    await initialized;
    const type = definition.serviceType;
    try {
      const service = await definition.start(runtime);
      if (!service) throw new Error("its start method returned nothing, and must return the service");
      running.push({ definition, service });
      runtime.services.set(type, [...ofType(type), service]);
      definition.registerSendHandlers?.(runtime, service);
      registry.add({ kind: "service", type, description: service.capabilityDescription }, service);
      return service;
    } catch (error) {
      registry.add({ kind: "service", type, error: messageOf(error) }, void 0);
      throw error;
    }
  }
  async function start() {
    isInitialized = true;
    initialize();
    const timeoutMs = Number(runtime.getSetting("STARTUP_TIMEOUT_MS")) || defaultStartupTimeoutMs;
    const timer = new AbortController();
    const overdue = delay(timeoutMs * waitingShare, void 0, { signal: timer.signal }).then(() => {
      const waiting = launches.map(({ type }) => type).filter((type) => !runtime.hasService(type));
      runtime.logger.warn({ services: waiting.join(", ") }, "going on without services that have not started");
    });
    await Promise.race([Promise.allSettled(launches.map(({ service }) => service)), overdue]);
    timer.abort();
  }
  const members = {
    initPromise: initialized,
    initialize: () => initialized,
    services: /* @__PURE__ */ new Map(),
    async registerService(definition) {
      if (!definition.serviceType || typeof definition.start !== "function") {
        runtime.logger.warn(
          { plugin: registry.owner },
          "a service was left out: give it a static serviceType and start"
        );
        return;
      }
      const service = ignorable(peer2.detached(() => launch(definition)));
      launches.push({ type: definition.serviceType, service });
      if (isInitialized) await service;
    },
    getService: (type) => ofType(type)[0] ?? null,
    getServicesByType: ofType,
    getAllServices: () => runtime.services,
    getRegisteredServiceTypes: () => [...runtime.services.keys()],
    hasService: (type) => ofType(type).length > 0,
    async getServiceLoadPromise(type) {
      await initialized;
      const started = ofType(type)[0];
      if (started) return started;
      const candidates = launches.filter((launched) => launched.type === type).map(({ service }) => service);
      if (candidates.length > 0) return Promise.any(candidates).catch(({ errors }) => Promise.reject(errors[0]));
      const elsewhere = registry.mirrored("service").find((service) => service.type === type);
      throw new Error(
        elsewhere ? `the service ${type} of ${elsewhere.plugin} runs in another process: add its npm package as npm:NAME` : `no plugin has a service of type ${type}: add the plugin that provides it`
      );
    },
    async stop() {
      for (const { definition, service } of running.splice(0).reverse()) {
        try {
          await service.stop?.();
          await definition.stopRuntime?.(runtime);
        } catch (error) {
          runtime.logger.warn({ service: definition.serviceType, error: messageOf(error) }, "a service failed to stop");
        }
      }
      runtime.services.clear();
    }
  };
  return { members, start };
}

// src/settings.ts
import { isDeepStrictEqual as isDeepStrictEqual2 } from "node:util";
var defaultConversationLength = 32;
var minSecretLength = 8;
function createSettings({ peer: peer2, registry, runtime }, given, settings) {
  const character = { settings: {}, secrets: {}, plugins: [], ...given, bio: given.bio ?? [] };
  const asLoaded = structuredClone(character);
  const overridden = /* @__PURE__ */ new Map();
  let known = JSON.stringify(characterToWire(character));
  let hostCharacter = characterToWire(structuredClone(given));
  let hostSettings = {};
  let charactersInFlight = 0;
  const settingsInFlight = [];
  function sendCharacter() {
    const current = JSON.stringify(characterToWire(runtime.character));
    if (current === known) return;
    known = current;
    charactersInFlight++;
    registry.enqueue(() => peer2.call("setCharacter", JSON.parse(current)).finally(() => charactersInFlight--));
  }
  registry.watch(sendCharacter);
  function mirror(next) {
    sendCharacter();
    if (charactersInFlight === 0) {
      for (const key of changedKeys(hostCharacter, next.character)) {
        const emptied = Array.isArray(hostCharacter[key]) ? [] : void 0;
        Object.assign(runtime.character, { [key]: structuredClone(next.character[key]) ?? emptied });
      }
      known = JSON.stringify(characterToWire(runtime.character));
    }
    for (const name of changedKeys(hostSettings, next.settings ?? {})) {
      if (settingsInFlight.includes(name)) continue;
      settings[name] = next.settings?.[name];
      overridden.set(name, fromCharacter(runtime.character, name));
    }
    [hostCharacter, hostSettings] = [next.character, next.settings ?? {}];
  }
  function lookUp(name) {
    const live = fromCharacter(runtime.character, name);
    const earlier = overridden.has(name) ? overridden.get(name) : fromCharacter(asLoaded, name);
    const isEdited = !isObject(live) && live !== earlier;
    if (isEdited) return live;
    if (Object.hasOwn(settings, name)) return settings[name];
    return live ?? valueAt(settings, name);
  }
  const members = {
    character,
    getSetting(name) {
      const value = lookUp(name);
      if (value === "true" || value === "false") return value === "true";
      return value === "" ? null : value ?? null;
    },
    setSetting(name, value, secret = false) {
      settings[name] = value;
      const home = secret ? "secrets" : "settings";
      const values = runtime.character[home] ?? {};
      if (value === null) delete values[name];
      else values[name] = value;
      Object.assign(runtime.character, { [home]: values });
      settingsInFlight.push(name);
      registry.enqueue(() => peer2.call("setSetting", { name, value, secret }).finally(() => settingsInFlight.shift()));
    },
    getConversationLength: () => Number(lookUp("CONVERSATION_LENGTH")) || defaultConversationLength,
    redactSecrets: (text3) => Object.entries(secretsOf(runtime.character)).map(([name, value]) => ({ name, value: String(value) })).filter(({ value }) => value.length >= minSecretLength).sort((a, b) => b.value.length - a.value.length).reduce((redacted, { name, value }) => redacted.replaceAll(value, () => `[REDACTED:${name}]`), text3)
  };
  return { members, mirror };
}
function changedKeys(before, after) {
  return Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual2(before[key], after[key]));
}
function secretsOf({ secrets, settings }) {
  return { ...isPlainObject(settings?.secrets) ? settings.secrets : {}, ...secrets };
}
function fromCharacter({ secrets, settings }, name) {
  const nested = isPlainObject(settings?.secrets) ? settings.secrets[name] : void 0;
  return [secrets?.[name], nested, settings?.[name]].find((value) => value !== void 0 && value !== "");
}
function characterToWire({ settings: _settings, secrets: _secrets, bio, ...rest }) {
  return { ...rest, bio: typeof bio === "string" ? [bio] : bio };
}

// src/turn/handlers.ts
import { randomUUID as randomUUID8 } from "node:crypto";

// src/turn/parameters.ts
var jsonTypes = /* @__PURE__ */ new Set(["string", "number", "integer", "boolean", "object", "array", "null"]);
function parametersToSchema(parameters) {
  const declared = plain(parameters);
  if (!isObject(declared) || Object.keys(declared).length === 0) return void 0;
  if (declared.type === "object") return cleanSchema(declared);
  const entries = Array.isArray(declared) ? declared.map((item) => [item?.name, item]) : Object.entries(declared);
  return cleanSchema({ type: "object", properties: Object.fromEntries(entries.map(toProperty)) });
}
function toProperty([name, declaration]) {
  if (!isObject(declaration)) return [name, { type: declaration }];
  const { name: _name, schema, ...rest } = declaration;
  if (!isObject(schema)) return [name, rest];
  return [name, { description: rest.description, ...schema, isRequired: rest.required === true }];
}
function cleanSchema(loose) {
  const { type, required, isRequired: _isRequired, properties, items, enumValues, defaultValue, ...schema } = loose;
  if ([type].flat().every((name) => jsonTypes.has(name))) schema.type = type;
  if (Array.isArray(enumValues) && enumValues.length > 0) schema.enum ??= enumValues;
  if (defaultValue !== void 0) schema.default ??= defaultValue;
  if (!Array.isArray(schema.examples)) delete schema.examples;
  if (type === "array") schema.items = isPlainObject(items) ? cleanSchema(items) : {};
  if (isPlainObject(properties)) {
    const fields = Object.entries(properties).map(([name, field]) => [name, isObject(field) ? field : {}]);
    const marked = fields.filter(([, field]) => field.required === true || field.isRequired).map(([name]) => name);
    const names = /* @__PURE__ */ new Set([...Array.isArray(required) ? required : [], ...marked]);
    schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, cleanSchema(field)]));
    if (names.size > 0) schema.required = [...names];
  }
  return schema;
}
function schemaToParameters(schema) {
  const required = Array.isArray(schema?.required) ? schema.required : [];
  return Object.entries(schema?.properties ?? {}).map(([name, property]) => ({
    name,
    description: property.description ?? "",
    required: required.includes(name),
    schema: property
  }));
}
async function withArguments(action, given, { message, state, options }, run) {
  const schema = parametersToSchema(action.parameters);
  const parameters = { ...defaultArguments(schema), ...isObject(given) && given };
  if (!schema && isEmpty(parameters)) return run();
  const earlier = state.data.actionParams;
  options.parameters = state.data.actionParams = message.content.actionParams = parameters;
  try {
    return await run();
  } finally {
    state.data.actionParams = earlier;
    delete message.content.actionParams;
  }
}
function defaultArguments(schema) {
  const properties = Object.entries(schema?.properties ?? {});
  return Object.fromEntries(
    properties.filter(([, property]) => "default" in property).map(([name, property]) => [name, property.default])
  );
}
function actionOptions(previousResults, action) {
  const nameOf = (result) => String(result.data?.actionName);
  const done = previousResults.map((result) => ({
    action: nameOf(result),
    status: result.success ? "completed" : "failed",
    result
  }));
  const steps = [...done, { action, status: "pending" }];
  return {
    actionContext: {
      previousResults,
      getPreviousResult: (name) => previousResults.findLast((result) => nameOf(result) === name)
    },
    actionPlan: { thought: "", totalSteps: steps.length, currentStep: steps.length, steps }
  };
}

// src/turn/replies.ts
import { AsyncResource } from "node:async_hooks";
function createReplies({ peer: peer2, runtime }, message, action) {
  const origin = new AsyncResource("Replies");
  let last = Promise.resolve();
  function callback(content) {
    if (!content?.attachments?.length && !String(content?.text ?? "").trim()) return Promise.resolve([]);
    const reply = contentToWire({ ...action && { actions: [action] }, ...content, inReplyTo: message.id });
    const send = () => peer2.call("send", { room: message.roomId, content: reply });
    const sent = last.then(() => origin.runInAsyncScope(send)).then((wire) => [memoryFromWire(wire, runtime.agentId)]);
    last = sent.catch((error) => runtime.logger.warn({ action, error: messageOf(error) }, "a reply was not delivered"));
    return sent;
  }
  async function delivered() {
    for (let awaited; awaited !== last; ) {
      awaited = last;
      await awaited;
    }
  }
  return { callback, delivered };
}

// src/turn/handlers.ts
function serveTurns(context, turns) {
  const { peer: peer2, registry, runtime } = context;
  const bases = /* @__PURE__ */ new Map();
  peer2.handle({
    share: ({ ref, state }) => bases.set(ref, state),
    unshare: ({ ref }) => bases.delete(ref)
  });
  function withBase(turn) {
    if (!turn.base) return turn;
    const base = bases.get(turn.base);
    if (!base) throw new Error("the host has given up this call");
    const values = { ...base.values, ...turn.state?.values };
    const providers = { ...base.providers, ...turn.state?.providers };
    return { ...turn, state: { text: turn.state?.text ?? "", values, providers } };
  }
  function view(turn) {
    const live = turns.of(turn.message.id || randomUUID8());
    const state = live.stateFrom(withBase(turn));
    const before = { ...state.values };
    return { live, message: live.messageFrom(turn.message), state, keepEdits: () => live.keepEdits(state, before) };
  }
  async function handle(component, turn, seen, options) {
    const { message, state } = seen;
    const { callback, delivered } = createReplies(context, message, component.name);
    const responses = (turn.replies ?? []).map((reply) => memoryFromWire(reply, runtime.agentId));
    if (responses.length === 0 && options.actionContext) {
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
  registry.serve("act", async (action, { turn, args }) => {
    const seen = view(turn);
    const { live, message, state } = seen;
    const step = turn.steps?.length ?? 0;
    const options = actionOptions(live.results.slice(0, step), action.name);
    state.data.actionPlan = options.actionPlan;
    const result = await withArguments(
      action,
      args,
      { message, state, options },
      () => handle(action, turn, seen, options)
    );
    live.keepActionResult(step, action.name, { ...result, data: { actionName: action.name, ...result.data } });
    return answer(seen, result);
  });
  registry.serve("provide", async (provider, { turn }) => {
    const { live, message, state, keepEdits } = view(turn);
    const returned = await provider.get(runtime, message, state);
    const result = typeof returned === "string" ? { text: returned } : returned ?? {};
    const wire = providerResultToWire(result);
    keepEdits();
    live.keepProviderResult(provider.name, result);
    live.keepValues(result.values, wire.values);
    return wire;
  });
  registry.serve("validate", async (component, { turn }) => {
    const { message, state, keepEdits } = view(turn);
    const isValid = await component.validate(runtime, message, state);
    keepEdits();
    return { reason: isValid ? "" : "its validate returned false" };
  });
  registry.serve("evaluate", async (evaluator, { turn }) => {
    const seen = view(turn);
    return answer(seen, await handle(evaluator, turn, seen, {}));
  });
}
function answer({ live, keepEdits }, result) {
  const values = { ...keepEdits(), ...result.values };
  const wire = resultToWire({ ...result, values });
  live.keepValues(values, wire.values);
  if (result.success) return wire;
  throw new RemoteError(messageOf(result.error || wire.text || "its handler reported a failure"), { result: wire });
}

// src/turn/rights.ts
var ladder = ["NONE", "ADMIN", "OWNER", "OPERATOR"];
var operator = ladder.length - 1;
var needs = new Map(Object.entries({ NONE: 0, GUEST: 0, USER: 1, MEMBER: 1, ADMIN: 1, OWNER: 2 }));
var above = new Map(Object.entries({ NONE: 1, GUEST: 1, USER: 1, MEMBER: 1, ADMIN: 2 }));
function rank2(table2, role) {
  return table2.get(String(role).trim().toUpperCase()) ?? operator;
}
function ranks(table2, roles) {
  return Array.isArray(roles) ? roles.map((role) => rank2(table2, role)) : roles == null ? [] : [operator];
}
function rankOfGate(gate) {
  if (gate == null) return 0;
  if (!isPlainObject(gate)) return operator;
  const { minRole, roles, anyOf, allOf, noneOf, ...unknown } = gate;
  if (Object.keys(unknown).length > 0) return operator;
  const alternatives = [...ranks(needs, roles), ...ranks(needs, anyOf)];
  return Math.max(
    minRole == null ? 0 : rank2(needs, minRole),
    alternatives.length > 0 ? Math.min(...alternatives) : 0,
    ...ranks(needs, allOf),
    ...ranks(above, noneOf)
  );
}
function roleOf({ roleGate, contextGate }) {
  const needed = Math.max(rankOfGate(roleGate), rankOfGate(isPlainObject(contextGate) ? contextGate.roleGate : null));
  return needed > 0 ? ladder[needed] : void 0;
}
function approvalBelow(action) {
  const callsTools = "_mcpMeta" in action || [action.name, ...action.similes ?? []].includes("CALL_MCP_TOOL");
  return callsTools ? "ADMIN" : void 0;
}

// src/turn/stand-ins.ts
async function invoke({ peer: peer2, runtime }, call, message, state) {
  const room = state?.data?.room ?? await runtime.getRoom(message.roomId);
  const providers = Object.entries(state?.data?.providers ?? {});
  const turn = {
    message: memoryToWire(message, "messages"),
    room: room ? roomToWire(room) : { id: message.roomId },
    state: {
      text: state?.text ?? "",
      values: toFields(state?.values) ?? {},
      providers: Object.fromEntries(providers.map(([name, result]) => [name, providerResultToWire(result)]))
    }
  };
  return peer2.call("invoke", { ...call, turn });
}
function validator(context, { kind, name }) {
  return async (_runtime, message, state) => {
    const { reason } = await invoke(context, { method: "validate", kind, name }, message, state);
    return !reason;
  };
}
function handler(context, method, name) {
  return async (_runtime, message, state, options) => {
    const args = toFields(options?.parameters ?? state?.data?.actionParams) ?? {};
    try {
      return resultFromWire(await invoke(context, { method, name, args }, message, state) ?? {});
    } catch (error) {
      if (!(error instanceof RemoteError) || error.kind === "cancelled") throw error;
      return resultFromWire(error.data?.result ?? {}, error.message);
    }
  };
}
function standInAction(context, action) {
  return {
    name: action.name ?? "",
    description: action.description ?? "",
    similes: action.similes ?? [],
    examples: action.examples ?? [],
    parameters: schemaToParameters(action.schema),
    needsApproval: action.needsApproval,
    validate: validator(context, action),
    handler: handler(context, "act", action.name)
  };
}
function guardedAction(context, action, marked) {
  const cover = {
    validate: marked.role ? validator(context, marked) : action.validate,
    async handler(runtime, message, ...rest) {
      const asker = { entityId: message?.entityId, roomId: message?.roomId };
      try {
        await context.peer.call("permit", { action: marked.name, message: asker });
      } catch (error) {
        return { success: false, error: messageOf(error) };
      }
      return action.handler(runtime, message, ...rest);
    }
  };
  return Object.setPrototypeOf({ ...action, ...cover, needsApproval: marked.needsApproval }, action);
}
function standInEvaluator(context, evaluator) {
  return {
    name: evaluator.name ?? "",
    description: evaluator.description ?? "",
    alwaysRun: evaluator.alwaysRun,
    examples: [],
    validate: validator(context, evaluator),
    handler: handler(context, "evaluate", evaluator.name)
  };
}
function standInProvider(context, provider) {
  const { name = "", description, position, dynamic } = provider;
  return {
    name,
    description,
    position,
    dynamic,
    private: provider.private,
    get: (_runtime, message, state) => invoke(context, { method: "provide", name }, message, state)
  };
}

// src/turn/components.ts
function createComponents(context, turns) {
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
      if (!actions.has(action)) actions.register(action);
    }
  };
  function listStandIns() {
    const elsewhere = (kind) => registry.mirrored(kind).filter(({ id }) => !id);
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
function describeAction(action) {
  const describeLine = (line) => ({
    name: line.name ?? line.user ?? "",
    content: contentToWire(line.content ?? {})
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
    suppressInitialMessage: action.suppressInitialMessage === true
  };
}
function describeProvider(provider) {
  return {
    kind: "provider",
    name: provider.name,
    description: toText(provider.description),
    position: Math.round(provider.position ?? 0),
    dynamic: Boolean(provider.dynamic),
    private: Boolean(provider.private)
  };
}
function describeEvaluator(evaluator) {
  return {
    kind: "evaluator",
    name: evaluator.name,
    description: toText(evaluator.description),
    alwaysRun: Boolean(evaluator.alwaysRun),
    validates: typeof evaluator.validate === "function"
  };
}

// src/turn/messages.ts
import { randomUUID as randomUUID9 } from "node:crypto";
var unanswered = { status: "ignored" };
var directRooms = /* @__PURE__ */ new Set(["DM", "VOICE_DM", "SELF", "API"]);
function createMessageService({ peer: peer2, registry, runtime }, turns) {
  const callbacks = /* @__PURE__ */ new Map();
  const deliveries = /* @__PURE__ */ new WeakMap();
  let lastHandle = 0;
  peer2.handle({
    async deliver({ handle, message }, request) {
      const callback = callbacks.get(handle);
      if (!callback) throw new Error("the plugin that was to deliver this reply has been restarted");
      const reply = memoryFromWire(message, runtime.agentId);
      deliveries.set(request, reply);
      await callback({ ...reply.content, responseMessageId: reply.id });
    },
    release: ({ handle }) => callbacks.delete(handle)
  });
  function storedReplyFor(memory, table2) {
    const reply = peer2.serving && deliveries.get(peer2.serving);
    const isCopy = table2 === "messages" && memory.entityId === runtime.agentId && memory.roomId === reply?.roomId;
    return isCopy ? reply?.id : void 0;
  }
  async function connectIfUnknown({ entityId, roomId, worldId, content }) {
    if (await runtime.getRoom(roomId)) return;
    const { source, channelType: type = "DM" } = content;
    await runtime.ensureConnection({ entityId, roomId, worldId: worldId ?? roomId, source, type });
  }
  const service = {
    async handleMessage(_runtime, message, callback, { onStreamChunk } = {}) {
      message.id ??= randomUUID9();
      turns.of(message.id).message = message;
      await Promise.all([connectIfUnknown(message), registry.sync()]);
      const deliver = callback ? ++lastHandle : 0;
      if (callback) callbacks.set(deliver, callback);
      let isAccepted = false;
      let streamed = Promise.resolve();
      const onStream = ({ update }) => {
        isAccepted = true;
        if (update?.kind !== "text") return;
        streamed = streamed.then(() => onStreamChunk?.(update.text ?? "", update.replyId)).catch((error) => runtime.logger.warn({ error: messageOf(error) }, "onStreamChunk failed"));
      };
      try {
        const params = { message: memoryToWire(message, "messages"), stream: Boolean(onStreamChunk), deliver };
        const outcome = await peer2.call("submit", params, onStream);
        await streamed;
        return resultOf(outcome, message.id);
      } catch (error) {
        if (error instanceof RemoteError && error.kind === "rate_limit") return resultOf(unanswered, message.id);
        throw error;
      } finally {
        if (!isAccepted) callbacks.delete(deliver);
      }
    },
    shouldRespond(_runtime, message, room, mention = message.content.mentionContext) {
      if (directRooms.has(room?.type)) return { shouldRespond: true, skipEvaluation: true, reason: "a direct room" };
      if (mention?.isMention || mention?.isReply) {
        return { shouldRespond: true, skipEvaluation: true, reason: "the agent is mentioned or replied to" };
      }
      return { shouldRespond: false, skipEvaluation: false, reason: "the model has to decide" };
    },
    async deleteMessage(_runtime, message) {
      if (!message.id) throw new Error("deleteMessage needs a message with an id");
      await runtime.deleteMemory(message.id);
    },
    clearChannel: (_runtime, roomId) => runtime.deleteAllMemories(roomId, "messages")
  };
  function resultOf({ status, error, replies, steps }, messageId) {
    if (status === "failed" || status === "interrupted") throw new Error(error || `the turn ended as ${status}`);
    const responseMessages = (replies ?? []).map((reply) => memoryFromWire(reply, runtime.agentId));
    const didRespond = responseMessages.length > 0;
    const didAct = steps?.some(({ action }) => action !== "REPLY" && action !== "IGNORE");
    return {
      didRespond,
      responseContent: responseMessages.at(-1)?.content ?? null,
      responseMessages,
      state: turns.of(messageId).stateFrom({ steps }),
      mode: didAct ? "actions" : didRespond ? "simple" : "none"
    };
  }
  return { service, storedReplyFor };
}

// src/turn/pipeline.ts
import { randomUUID as randomUUID10 } from "node:crypto";
function createPipeline(context, turns) {
  const { peer: peer2, registry, runtime } = context;
  return {
    stateCache: /* @__PURE__ */ new Map(),
    getActionResults: (messageId) => turns.find(messageId)?.results ?? [],
    async composeState(message, include, only = false) {
      const id = message.id ?? randomUUID10();
      const turn = turns.of(id);
      turn.message ??= message;
      await registry.sync();
      const [composed, room] = await Promise.all([
        peer2.call("composeState", { message: memoryToWire({ ...message, id }, "messages"), include, only }),
        message.roomId && unless("not_found", peer2.call("store.Room", [message.roomId]))
      ]);
      const state = turn.stateFrom({ state: composed, room });
      runtime.stateCache.set(id, state);
      return state;
    },
    async processActions(message, responses, given, callback) {
      const state = given ?? await runtime.composeState(message);
      state.data ??= {};
      const turn = turns.of(message.id ?? randomUUID10());
      const replies = createReplies(context, message);
      const results = [];
      await registry.sync();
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
      const state = given ?? await runtime.composeState(message);
      const ran = [];
      for (const evaluator of runtime.evaluators.filter(({ alwaysRun }) => didRespond || alwaysRun)) {
        try {
          if (evaluator.validate && !await evaluator.validate(runtime, message, state)) continue;
          ran.push(evaluator);
          addValues(state, normalizeResult(await evaluator.handler(runtime, message, state, {}, callback, responses)));
        } catch (error) {
          runtime.logger.warn({ evaluator: evaluator.name, error: messageOf(error) }, "an evaluator failed");
        }
      }
      return ran;
    }
  };
}
function addValues(state, { values }) {
  state.values = { ...state.values, ...values };
}
function findAction(actions, wanted) {
  const fold = (name) => name.toLowerCase().replaceAll("_", "");
  const matches = (name) => fold(name) === fold(wanted);
  return actions.find(({ name }) => matches(name)) ?? actions.find(({ similes }) => similes?.some(matches));
}

// src/turn/turns.ts
import { isDeepStrictEqual as isDeepStrictEqual3 } from "node:util";
var maxTurns = 256;
var stateKeys = /* @__PURE__ */ new Set(["text", "values", "data"]);
var derivedDataKeys = /* @__PURE__ */ new Set(["providers", "room", "actionResults", "actionParams", "actionPlan"]);
var Turns = class {
  constructor(runtime) {
    this.runtime = runtime;
  }
  runtime;
  #turns = /* @__PURE__ */ new Map();
  find(messageId) {
    return this.#turns.get(messageId);
  }
  /** Returns the turn of a message, and begins to keep it if it is new. */
  of(messageId) {
    const known = this.#turns.get(messageId);
    if (known) return known;
    const turn = new LiveTurn(this.runtime);
    this.#turns.set(messageId, turn);
    if (this.#turns.size > maxTurns) {
      const [oldest = ""] = this.#turns.keys();
      this.#turns.delete(oldest);
      this.runtime.stateCache.delete(oldest);
    }
    return turn;
  }
};
var LiveTurn = class {
  constructor(runtime) {
    this.runtime = runtime;
  }
  runtime;
  message;
  /** The results of the actions so far, as last seen. */
  results = [];
  #providers = /* @__PURE__ */ new Map();
  #resultsByStep = /* @__PURE__ */ new Map();
  #originals = /* @__PURE__ */ new Map();
  #edits = { state: {}, values: {}, data: {} };
  /** Returns one object for the message throughout the turn, so that changes to it last. */
  messageFrom(wire) {
    this.message ??= memoryFromWire(wire, this.runtime.agentId);
    withAlias(this.message, "userId", wire.entityId);
    const { content } = this.message;
    if ((content.text ?? "") !== (wire.content.text ?? "")) return memoryFromWire(wire, this.runtime.agentId);
    if (content.attachments?.length)
      content.attachments = memoryFromWire(wire, this.runtime.agentId).content.attachments;
    return this.message;
  }
  stateFrom({ state, room, steps }) {
    const values = { ...state?.values };
    for (const [key, { live, sent }] of this.#originals) {
      if (isDeepStrictEqual3(values[key], sent)) values[key] = live;
    }
    if (steps?.length) this.results = steps.map((step, index) => this.#resultOf(step, index));
    const data = { ...this.#edits.data, actionResults: this.results };
    defineLazy(data, "providers", () => this.#providersFrom(state?.providers ?? {}));
    if (room) defineLazy(data, "room", () => roomFromWire(room, this.runtime.agentId));
    return { ...this.#edits.state, text: state?.text ?? "", values: Object.assign(values, this.#edits.values), data };
  }
  /** Keeps what a component has changed in `state`, whose values were `before`, and returns the changed values. */
  keepEdits(state, before) {
    const changed = {};
    for (const key in state.values) if (!Object.is(state.values[key], before[key])) changed[key] = state.values[key];
    Object.assign(this.#edits.values, changed);
    for (const key in state) if (!stateKeys.has(key)) this.#edits.state[key] = state[key];
    for (const key in state.data) if (!derivedDataKeys.has(key)) this.#edits.data[key] = state.data[key];
    return changed;
  }
  /** Keeps the originals of values that went to the host as `sent`. */
  keepValues(values, sent) {
    for (const [key, live] of Object.entries(values ?? {})) {
      delete this.#edits.values[key];
      if (live === sent?.[key]) this.#originals.delete(key);
      else this.#originals.set(key, { live, sent: sent?.[key] });
    }
  }
  keepProviderResult(name, result) {
    this.#providers.set(name, result);
  }
  keepActionResult(step, action, result) {
    this.#resultsByStep.set(step, { action, result });
    this.results = [...this.results.slice(0, step), result];
  }
  #resultOf({ action, result, error }, step) {
    const own = this.#resultsByStep.get(step);
    if (own?.action === action) return own.result;
    const data = { actionName: action, ...result?.data };
    return { success: !error, text: result?.text, values: result?.values, data, error };
  }
  #providersFrom(results) {
    const entries = Object.entries(results).map(([name, result]) => {
      const own = this.#providers.get(name);
      return [name, { values: {}, data: {}, text: "", ...own ?? this.#revive(result), providerName: name }];
    });
    return Object.fromEntries(entries);
  }
  /** Gives the stored messages in a Go provider's data the shape that ElizaOS has for them. */
  #revive({ text: text3 = "", values = {}, data = {} }) {
    const isMemory = (item) => isObject(item) && "table" in item && "content" in item;
    const revived = Object.entries(data).map(([key, value]) => [
      key,
      Array.isArray(value) && value.every(isMemory) ? value.map((memory) => memoryFromWire(memory, this.runtime.agentId)) : value
    ]);
    return { text: text3, values, data: Object.fromEntries(revived) };
  }
};
function defineLazy(target, key, compute) {
  const set = (value) => {
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
    return value;
  };
  Object.defineProperty(target, key, { get: () => set(compute()), set, enumerable: true, configurable: true });
}

// src/workers.ts
function createWorkers({ peer: peer2, registry, runtime }) {
  const workers = /* @__PURE__ */ new Map();
  async function runScheduled(worker, task) {
    const noMessage = { entityId: runtime.agentId, roomId: task.roomId ?? runtime.agentId, content: {} };
    if (!worker.validate || await worker.validate(runtime, noMessage, { values: {}, data: {}, text: "" })) {
      await worker.execute(runtime, task.metadata ?? {}, task);
    } else if (!task.tags.includes("repeat")) {
      throw new Error(`the validate of the task worker ${worker.name} returned false`);
    }
  }
  registry.serve("work", async (name, { task: wire, options }) => {
    const worker = workers.get(name);
    const task = taskFromWire(wire);
    await (options && !isEmpty(options) ? worker.execute(runtime, options, task) : runScheduled(worker, task));
  });
  return {
    registerTaskWorker(worker) {
      if (!workers.has(worker.name)) registry.add({ kind: "worker", name: worker.name }, worker.name);
      workers.set(worker.name, worker);
    },
    getTaskWorker(name) {
      if (workers.has(name)) return workers.get(name);
      if (!registry.mirrored("worker").some((worker) => worker.name === name && !worker.id)) return void 0;
      return {
        name,
        execute: (_runtime, options, task) => peer2.call("invoke", { method: "work", name, task: taskToWire(task), options: toFields(options) })
      };
    }
  };
}

// src/runtime.ts
function createAgent(peer2, options) {
  const { agentId, character, settings } = options;
  const logger = createLogger(peer2, String(settings.LOG_LEVEL ?? process.env.LOG_LEVEL ?? "info").toLowerCase());
  const registry = new Registry(peer2, logger, options.defaultPlugin);
  const runtime = {};
  const context = { peer: peer2, registry, runtime };
  const data = createDataMethods(peer2, agentId, () => runtime.character);
  const configuration = createSettings(context, { ...character, id: agentId }, settings);
  const turns = new Turns(runtime);
  const components = createComponents(context, turns);
  const messages = createMessageService(context, turns);
  const services = createServices(context);
  const models = createModels(context, settings);
  const registerRoute = serveRoutes(context, options.token);
  const keepStore = () => logger.warn("a plugin's database adapter is not used: the agent's data stays in Elizago");
  async function install2(plugin, config) {
    runtime.plugins.push(plugin);
    await plugin.init?.(config, runtime);
    if (plugin.adapter || plugin.adapters?.length) keepStore();
    for (const action of plugin.actions ?? []) runtime.registerAction(action);
    for (const evaluator of plugin.evaluators ?? []) runtime.registerEvaluator(evaluator);
    for (const provider of plugin.providers ?? []) runtime.registerProvider(provider);
    for (const [type, handler2] of Object.entries(plugin.models ?? {})) {
      runtime.registerModel(type, handler2, plugin.name, plugin.priority);
    }
    for (const route of plugin.routes ?? []) registerRoute(route);
    for (const [type, handlers] of Object.entries(plugin.events ?? {})) {
      for (const handler2 of handlers) runtime.registerEvent(type, handler2);
    }
    for (const service of plugin.services ?? []) await runtime.registerService(service);
  }
  const members = {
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
    hasElizaOS: (() => false),
    registerDatabaseAdapter: keepStore,
    dynamicPromptExecFromState: (request) => promptForFields(runtime, request),
    createMemory: async (memory, table2, unique) => messages.storedReplyFor(memory, table2) ?? data.createMemory(memory, table2, unique),
    async registerPlugin(plugin) {
      if (runtime.plugins.some(({ name }) => name === plugin.name)) return;
      const config = Object.entries(plugin.config ?? {}).filter(([, value]) => value !== void 0 && value !== null);
      await install2(plugin, Object.fromEntries(config.map(([key, value]) => [key, String(value)])));
      await registry.sync();
    }
  };
  Object.assign(runtime, members);
  return {
    ...context,
    install: install2,
    startServices: services.start,
    mirror(mirror) {
      registry.mirror(mirror.components);
      configuration.mirror(mirror);
      components.listStandIns();
    }
  };
}
function createRunIds() {
  let current;
  const startRun = () => {
    current = randomUUID11();
    return current;
  };
  return {
    createRunId: () => randomUUID11(),
    startRun,
    getCurrentRunId: () => current ?? startRun(),
    endRun() {
      current = void 0;
    }
  };
}

// src/lifecycle.ts
var syncIntervalMs = 1e3;
function serveLifecycle(peer2, token2) {
  peer2.handle({
    ping: () => null,
    async load({ agentId, character, settings, dataDir, sources, provided }) {
      const { plugins, characters, skipped } = await peer2.detached(() => loadSources(sources ?? [], provided ?? []));
      const defaultPlugin = plugins[0]?.plugin.name ?? "";
      const agent = createAgent(peer2, { agentId, character, settings: settings ?? {}, token: token2, defaultPlugin });
      for (const name of skipped) {
        agent.runtime.logger.warn({ name }, "a plugin is not loaded, as Elizago does its work itself");
      }
      servePlugins(agent, plugins, dataDir);
      return { plugins: plugins.map(describePlugin), agents: plain(characters) };
    }
  });
}
function servePlugins(agent, plugins, dataDir) {
  const { peer: peer2, registry, runtime } = agent;
  let database;
  function named2(name) {
    const loaded = plugins.find(({ plugin }) => plugin.name === name);
    if (!loaded) throw new RemoteError(`the plugin ${name} has not been loaded`, { kind: "not_found" });
    return loaded.plugin;
  }
  peer2.handle({
    mirror: agent.mirror,
    async init({ plugin: name, config }) {
      const plugin = named2(name);
      database ??= openPluginDatabase(runtime, plugins, dataDir);
      await database;
      const given = Object.entries(config ?? {}).filter(([key, value]) => value !== "" || plugin.config?.[key] === "");
      await registry.runAs(name, async () => {
        await peer2.detached(() => agent.install(plugin, Object.fromEntries(given)));
        await registry.sync();
      });
    },
    async start() {
      await agent.startServices();
      await registry.sync();
      peer2.detached(() => setInterval(() => registry.sync(), syncIntervalMs).unref());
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
    async test({ plugin, name }) {
      const test = testsOf(named2(plugin)).get(name);
      if (!test) throw new RemoteError(`the plugin ${plugin} has no test ${name}`, { kind: "not_found" });
      await registry.runAs(plugin, () => test.fn(runtime));
    }
  });
}

// src/peer.ts
import { AsyncLocalStorage as AsyncLocalStorage2 } from "node:async_hooks";
var maxFrameBytes = 64 * 1024 * 1024;
var methodNotFound = -32601;
var requestFailed = -32e3;
var Peer = class {
  #socket;
  #handlers = /* @__PURE__ */ new Map();
  #pending = /* @__PURE__ */ new Map();
  #serving = /* @__PURE__ */ new Map();
  #current = new AsyncLocalStorage2();
  #lastId = 0;
  #partialLine = "";
  constructor(socket2) {
    this.#socket = socket2;
    socket2.setEncoding("utf8");
    socket2.on("data", (chunk) => this.#read(chunk));
  }
  /** Serves the host's requests and notifications of these names. */
  handle(handlers) {
    for (const [method, handler2] of Object.entries(handlers)) this.#handlers.set(method, handler2);
  }
  /** The request on whose behalf the calling code runs. It may have ended. */
  get serving() {
    return this.#current.getStore();
  }
  /** Calls the host, on behalf of the request being served if there is one. `onStream` gets each piece of the answer. */
  call(method, params, onStream) {
    const id = ++this.#lastId;
    const parent = this.serving;
    return new Promise((resolve4, reject) => {
      this.#write({ id, parent: parent?.ended ? void 0 : parent?.id, method, params: params ?? null });
      this.#pending.set(id, { resolve: resolve4, reject, onStream });
    });
  }
  notify(method, params) {
    this.#write({ method, params });
  }
  /** Runs work that must outlive the request being served, and so not be cancelled with it. */
  detached(work) {
    return this.#current.run(void 0, work);
  }
  #write(frame) {
    const line = JSON.stringify({ jsonrpc: "2.0", ...frame });
    if (line.length * 3 >= maxFrameBytes && Buffer.byteLength(line) >= maxFrameBytes) {
      throw new RangeError("a message to Elizago may be at most 64 MiB: pass large data by URL or in parts");
    }
    this.#socket.write(`${line}
`);
  }
  #read(chunk) {
    const lines = chunk.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#dispatch(JSON.parse(line));
  }
  #dispatch({ id, method, params, result, error }) {
    if (method === void 0) {
      if (id === void 0) return;
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) pending?.reject(new RemoteError(error.message, error.data));
      else pending?.resolve(result ?? null);
    } else if (id !== void 0) {
      void this.#serve(id, method, params);
    } else if (method === "cancel") {
      const request = this.#serving.get(params.id);
      if (request) request.cancelled = true;
    } else if (method === "stream") {
      const piece = params;
      this.#pending.get(piece.id)?.onStream?.(piece.data);
    } else {
      this.#handlers.get(method)?.(params, { id: 0 });
    }
  }
  async #serve(id, method, params) {
    const handler2 = this.#handlers.get(method);
    if (!handler2) {
      this.#write({ id, error: { code: methodNotFound, message: `the TypeScript host has no method ${method}` } });
      return;
    }
    const request = { id };
    this.#serving.set(id, request);
    try {
      const result = await this.#current.run(request, handler2, params, request);
      this.#write({ id, result: result ?? null });
    } catch (error) {
      const data = error instanceof RemoteError ? error.data : void 0;
      this.#write({ id, error: { code: requestFailed, message: messageOf(error), data } });
    } finally {
      request.ended = true;
      this.#serving.delete(id);
    }
  }
};

// src/permissions.ts
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { constants } from "node:os";
function softenPermissions() {
  if (!process.permission) return;
  fs.existsSync = (path) => {
    try {
      return Boolean(fs.realpathSync(path));
    } catch {
      return false;
    }
  };
  syncBuiltinESMExports();
  const { binding } = process;
  Object.defineProperty(process, "binding", {
    value: (name) => name === "constants" ? { fs: fs.constants, os: constants } : binding?.(name)
  });
}

// src/main.ts
var { ELIZAGO_PLUGIN_PORT: port, ELIZAGO_PLUGIN_TOKEN: token } = process.env;
if (!port || !token) {
  console.error("Elizago starts this script itself: run `elizago start --plugin PATH`.");
  process.exit(2);
}
delete process.env.ELIZAGO_PLUGIN_PORT;
delete process.env.ELIZAGO_PLUGIN_TOKEN;
softenPermissions();
var socket = connect({ host: "127.0.0.1", port: Number(port) }).setNoDelay(true);
socket.on("error", (error) => console.error(`The connection to Elizago failed: ${error.message}`));
socket.on("close", (failed) => process.exit(failed ? 1 : 0));
var peer = new Peer(socket);
peer.notify("hello", { protocol: 1, token });
serveLifecycle(peer, token);
process.on("SIGINT", () => {
});
process.on("unhandledRejection", (reason) => {
  createLogger(peer, "error").error({ error: reason }, "a plugin left a rejected promise unhandled");
});
