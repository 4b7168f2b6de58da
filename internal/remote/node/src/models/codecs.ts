// How each model type's params and result in ElizaOS map to ModelRequest and ModelResponse.

import { type Fields, isObject, isPlainObject, toFields, toText } from "../values.ts";
import type * as Wire from "../wire.ts";
import { mediaBytes, mediaToWire, mediaUrl } from "./media.ts";

type Awaitable<T> = T | Promise<T>;

export interface Codec {
  /** For a plugin's call to the host. */
  toRequest(params: unknown): Awaitable<Wire.ModelRequest>;
  toResult(response: Wire.ModelResponse): unknown;
  /** For the host's call to a plugin. */
  toParams(request: Wire.ModelRequest): unknown;
  toResponse(result: unknown): Awaitable<Wire.ModelResponse>;
}

const textTypes = new Set(["TEXT_SMALL", "TEXT_LARGE", "REASONING_SMALL", "REASONING_LARGE", "TEXT_COMPLETION"]);
const integerSampling = new Set(["maxTokens", "topK", "seed"]);
const realSampling = new Set([
  "temperature",
  "topP",
  "minP",
  "repetitionPenalty",
  "frequencyPenalty",
  "presencePenalty",
]);

export function isTextType(type: string): boolean {
  return textTypes.has(type);
}

/** Many types take their main parameter bare, as well as in an object. */
function named(params: unknown, mainKey: string): Fields {
  return isPlainObject(params) ? params : { [mainKey]: params };
}

function promptRequest(params: Fields): Wire.ModelRequest {
  const { prompt, system, schema, stopSequences, stream: _stream, onStreamChunk: _onStreamChunk, ...rest } = params;
  const sampling: Fields = Array.isArray(stopSequences) ? { stop: stopSequences } : {};
  const options: Fields = {};
  for (const [key, value] of Object.entries(rest)) {
    if (typeof value === "number" && integerSampling.has(key)) sampling[key] = Math.round(value);
    else if (typeof value === "number" && realSampling.has(key)) sampling[key] = value;
    else options[key] = value;
  }
  // A Zod schema is a class instance, and has no JSON form.
  const jsonSchema = isPlainObject(schema) ? toFields(schema) : undefined;
  return { prompt: toText(prompt), system: toText(system), schema: jsonSchema, sampling, options: toFields(options) };
}

function promptParams({ prompt = "", system, schema, sampling, options }: Wire.ModelRequest): Fields {
  const { stop, ...tuning } = sampling ?? {};
  return { ...options, ...tuning, prompt, ...(system && { system }), ...(schema && { schema }), stopSequences: stop };
}

function parseJson(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const text: Codec = {
  toRequest: (params) => promptRequest(named(params, "prompt")),
  toResult: (response) => response.text ?? "",
  toParams: promptParams,
  toResponse: (result) => ({ text: toText(isObject(result) && "text" in result ? result.text : result) }),
};

/** Objects, and the types that only plugins know, whose other params travel as options. */
const json: Codec = {
  toRequest: text.toRequest,
  toResult: (response) => (response.media?.[0]?.data ? mediaBytes(response.media[0]) : parseJson(response.text)),
  toParams: promptParams,
  async toResponse(result) {
    const media = typeof result === "string" ? undefined : await mediaToWire(result);
    return media ? { media: [media] } : { text: toText(result) };
  },
};

/** A handler takes one input, so a request with several is split before it gets here. */
const embedding: Codec = {
  // Null asks for any vector of the model's width.
  toRequest: (params) => ({ inputs: [toText(named(params, "text").text) ?? "width"] }),
  toResult: (response) => response.vectors?.[0] ?? [],
  toParams: ({ inputs, options }) => ({ ...options, text: inputs?.[0] ?? "" }),
  toResponse(result) {
    if (!Array.isArray(result) && !ArrayBuffer.isView(result)) throw new Error("the handler returned no vector");
    return { vectors: [Array.from(result as ArrayLike<number>)] };
  },
};

const image: Codec = {
  toRequest: text.toRequest,
  toResult: (response) => (response.media ?? []).map((media) => ({ url: mediaUrl(media) })),
  toParams: promptParams,
  async toResponse(result) {
    const images = [isPlainObject(result) ? (result.images ?? result) : result].flat();
    const media = await Promise.all(images.map((item) => mediaToWire(named(item, "url").url)));
    return { media: media.filter((item) => item !== undefined) };
  },
};

const imageDescription: Codec = {
  async toRequest(params) {
    const { imageUrl, ...rest } = named(params, "imageUrl");
    return { ...promptRequest(rest), media: await mediaToWire(imageUrl) };
  },
  toResult: ({ text: description = "" }) => ({ title: description.split(/[.\n]/, 1)[0]?.slice(0, 80), description }),
  toParams: (request) => ({ ...promptParams(request), imageUrl: mediaUrl(request.media) }),
  toResponse: (result) => ({ text: toText(named(result, "description").description) }),
};

const transcription: Codec = {
  async toRequest(params) {
    const { audio, audioUrl, mimeType, ...rest } = named(params, "audio");
    return { ...promptRequest(rest), media: await mediaToWire(audio ?? audioUrl, toText(mimeType)) };
  },
  toResult: text.toResult,
  // A bare Buffer is the one form of bytes that every handler takes.
  toParams: ({ media, prompt, options }) =>
    media?.data ? mediaBytes(media) : { ...options, audioUrl: media?.url, prompt },
  toResponse: text.toResponse,
};

const speech: Codec = {
  toRequest(params) {
    const { text: prompt, ...rest } = named(params, "text");
    return promptRequest({ ...rest, prompt });
  },
  toResult: (response) => mediaBytes(response.media?.[0]),
  // Some handlers take nothing but a bare string.
  toParams: ({ prompt = "", options }) => (options ? { ...options, text: prompt } : prompt),
  async toResponse(result) {
    const media = await mediaToWire(result);
    if (!media) throw new Error("the handler returned no audio");
    return { media: [media] };
  },
};

const codecs: Record<string, Codec> = {
  TEXT_EMBEDDING: embedding,
  IMAGE: image,
  IMAGE_DESCRIPTION: imageDescription,
  TRANSCRIPTION: transcription,
  TEXT_TO_SPEECH: speech,
  TEXT_TOKENIZER_DECODE: text,
};

export function codecFor(type: string): Codec {
  return codecs[type] ?? (isTextType(type) ? text : json);
}
