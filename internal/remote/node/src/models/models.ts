// The runtime's members for registering and calling models.

import type { Character, GenerateTextParams } from "@elizaos/core";
import type { Context, Runtime } from "../context.ts";
import { type Fields, isPlainObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { codecFor, isTextType } from "./codecs.ts";
import { type Model, serveModels } from "./serve.ts";
import { drain, isTextStream, openStream } from "./streams.ts";

export function createModels(context: Context, settings: Fields) {
  const { peer, registry, runtime } = context;
  const own = new Map<string, Model>();

  /** Returns the handler that the host would try first, if it is one of this child's. */
  function preferredOwn(type: string, provider?: string): Model | undefined {
    const first = registry
      .mirrored("model")
      .filter((model) => model.type === type && (!provider || (model.provider ?? model.plugin) === provider))
      .sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0))[0];
    return own.get(first?.id ?? "");
  }

  async function callHost(type: string, params: unknown, provider: string | undefined, stream: boolean) {
    const codec = codecFor(type);
    const request = { ...(await codec.toRequest(params)), provider };
    const call = (onPiece?: (piece: string) => void) =>
      peer.call<Wire.ModelResponse>("useModel", { type, request, stream }, onPiece);
    return stream ? openStream(call) : codec.toResult(await call());
  }

  async function useModel(type: string, params: unknown, provider?: string): Promise<unknown> {
    await registry.sync();
    const { onStreamChunk, ...rest } = (isPlainObject(params) ? params : {}) as Partial<GenerateTextParams>;
    const stream = isTextType(type) && (rest.stream ?? Boolean(onStreamChunk));
    const direct = survivesTheWire(type, params) ? undefined : preferredOwn(type, provider);
    const result = direct
      ? await direct.handler(runtime, stream ? { ...rest, stream } : params)
      : await callHost(type, params, provider, stream);
    return onStreamChunk && isTextStream(result) ? (await drain(result, onStreamChunk)).text : result;
  }

  const members = {
    useModel: useModel as Runtime["useModel"],

    registerModel(type, handler, provider, priority = 0) {
      const model: Model = { type, provider, handler };
      const name = type === "TEXT_EMBEDDING" ? embeddingName(provider, settings) : provider;
      const id = registry.add(
        { kind: "model", type, name, provider, priority: Math.round(priority), chat: false },
        model,
      );
      own.set(id, model);
    },

    getModel(type) {
      const exists = [...own.values(), ...registry.mirrored("model")].some((model) => model.type === type);
      return exists ? (_runtime, params) => useModel(type, params) : undefined;
    },

    async addEmbeddingToMemory(memory) {
      if (memory.embedding) return memory;
      const { text } = memory.content;
      if (!text) throw new Error("addEmbeddingToMemory needs a memory with text");
      // Without a model the memory is still worth storing, as Elizago also recalls by words.
      if (runtime.getModel("TEXT_EMBEDDING")) memory.embedding = await runtime.useModel("TEXT_EMBEDDING", { text });
      return memory;
    },

    /** Has nothing to add: Elizago queues every memory that is stored without a vector. */
    async queueEmbeddingGeneration() {},

    async generateText(input, { includeCharacter = true, modelType = "TEXT_LARGE", ...tuning } = {}) {
      if (!input?.trim()) throw new Error("generateText needs a prompt that is not empty");
      const prompt = includeCharacter ? `${introduce(runtime.character)}\n\n${input}`.trimStart() : input;
      const result = await useModel(modelType, { ...tuning, prompt });
      return { text: isTextStream(result) ? await result.text : String(result) };
    },
  } satisfies Partial<Runtime>;
  return { members, claimUsage: serveModels(context) };
}

/**
 * Such calls go through the host even to a handler in this child, to be retried, traced and counted.
 * The rest carry bytes or shapes of their own, which a handler in this child gets by reference.
 */
function survivesTheWire(type: string, params: unknown): boolean {
  if (type === "TEXT_EMBEDDING") return params !== null && params !== undefined;
  if (!isTextType(type) && type !== "OBJECT_SMALL" && type !== "OBJECT_LARGE") return false;
  return isPlainObject(params) && typeof params.prompt === "string" && (!params.schema || isPlainObject(params.schema));
}

/**
 * Stored vectors are keyed by this name, and a handler does not say which model it uses. So the name holds
 * every setting that could choose one: a needless change costs time, where a missed one would spoil recall.
 */
function embeddingName(provider: string, settings: Fields): string {
  const choices = Object.entries({ ...process.env, ...settings })
    .filter(([key, value]) => /EMBED\w*_(MODEL|DIMENSIONS?|PROVIDER)$/.test(key) && value)
    .map(([key, value]) => `${key}=${value}`);
  return [provider, ...choices.sort()].join(" ");
}

function introduce({ name, bio, system, style }: Character): string {
  const about = [bio].flat().join(" ");
  const rules = [...(style?.all ?? []), ...(style?.chat ?? [])].map((rule) => `- ${rule}`).join("\n");
  return [about && `# About ${name}\n${about}`, system, rules && `Style:\n${rules}`].filter(Boolean).join("\n\n");
}
