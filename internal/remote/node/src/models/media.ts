import { isObject, toBuffer } from "../values.ts";
import type * as Wire from "../wire.ts";

/** Reads a URL, or bytes in any of the containers that plugins use for them. */
export async function mediaToWire(source: unknown, type?: string): Promise<Wire.Media | undefined> {
  if (typeof source === "string") {
    const inline = /^data:([^;,]*)[^,]*;base64,/.exec(source);
    return inline ? { type: inline[1], data: source.slice(inline[0].length) } : { type, url: source };
  }
  const bytes = toBuffer(source) ?? (await readAll(source));
  return bytes && { type: (source instanceof Blob && source.type) || type, data: bytes.toString("base64") };
}

async function readAll(source: unknown): Promise<Buffer | undefined> {
  if (source instanceof Blob) return Buffer.from(await source.arrayBuffer());
  if (!isObject(source) || !(Symbol.asyncIterator in source)) return undefined;
  const chunks: Uint8Array[] = [];
  for await (const chunk of source as AsyncIterable<Uint8Array>) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export function mediaUrl({ url, type, data }: Wire.Media = {}): string {
  return url ?? `data:${type ?? "application/octet-stream"};base64,${data ?? ""}`;
}

export function mediaBytes({ data = "" }: Wire.Media = {}): Buffer {
  return Buffer.from(data, "base64");
}
