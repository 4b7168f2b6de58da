import { Readable } from "node:stream";
import type { TextStreamResult } from "@elizaos/core";
import { ignorable } from "../errors.ts";
import { isObject } from "../values.ts";
import type * as Wire from "../wire.ts";

export function isTextStream(result: unknown): result is TextStreamResult {
  return isObject(result) && "textStream" in result;
}

/** Reads a handler's stream to its end. */
export async function drain(
  stream: TextStreamResult,
  onPiece: (piece: string) => unknown,
): Promise<Wire.ModelResponse> {
  // A stream that fails may just end, and leave it to these promises to reject.
  const summary = ignorable(Promise.all([stream.text, stream.usage, stream.finishReason]));
  let text = "";
  for await (const piece of stream.textStream) {
    text += piece;
    await onPiece(piece);
  }
  const [whole, usage, finishReason] = await summary;
  return {
    text: text || whole,
    truncated: finishReason === "length",
    usage: usage && { input: usage.promptTokens ?? 0, output: usage.completionTokens ?? 0 },
  };
}

/** Presents a streaming call to the host as ElizaOS's stream. */
export function openStream(call: (onPiece: (piece: string) => void) => Promise<Wire.ModelResponse>): TextStreamResult {
  const pieces = new Readable({ objectMode: true, read() {} });
  const response = call((piece) => pieces.push(piece)).finally(() => pieces.push(null));

  async function* read(): AsyncGenerator<string> {
    yield* pieces;
    const { text } = await response;
    // A handler that cannot stream gives only the whole.
    if (!pieces.readableDidRead && text) yield text;
  }

  const part = <T>(pick: (response: Wire.ModelResponse) => T) => ignorable(response.then(pick));
  return {
    textStream: read(),
    text: part(({ text }) => text ?? ""),
    finishReason: part(({ truncated }) => (truncated ? "length" : "stop")),
    usage: part(
      ({ usage }) =>
        usage && { promptTokens: usage.input, completionTokens: usage.output, totalTokens: usage.input + usage.output },
    ),
  };
}
