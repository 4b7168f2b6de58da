// Serves the host's calls to this child's model handlers.

import type { IAgentRuntime } from "@elizaos/core";
import type { Context } from "../context.ts";
import { each } from "../data/store.ts";
import { RemoteError } from "../errors.ts";
import { reportedUse } from "../events/payloads.ts";
import type { Inbound } from "../peer.ts";
import type { Fields } from "../values.ts";
import type * as Wire from "../wire.ts";
import { codecFor, isTextType } from "./codecs.ts";
import { classifyFailure } from "./faults.ts";
import { drain, isTextStream } from "./streams.ts";

export interface Model {
  type: string;
  provider: string;
  handler(runtime: IAgentRuntime, params: unknown): Promise<unknown>;
}

interface ModelParams {
  request: Wire.ModelRequest;
  stream?: boolean;
}

const concurrentEmbeddings = 8;

/** Returns a function that takes a handler's own MODEL_USED payload, and says whether the host made that call. */
export function serveModels({ peer, registry, runtime }: Context): (payload: Fields) => boolean {
  const reports = new WeakMap<Inbound, { usage: Wire.Usage; model: string }>();

  async function run(
    model: Model,
    { request, stream = false }: ModelParams,
    inbound: Inbound,
  ): Promise<Wire.ModelResponse> {
    const codec = codecFor(model.type);
    const params = codec.toParams(request);
    const result = await model.handler(runtime, isTextType(model.type) ? { ...(params as Fields), stream } : params);
    if (!isTextStream(result)) return codec.toResponse(result);
    let hasBegun = false;
    try {
      return await drain(result, (piece) => {
        hasBegun = true;
        throwIfCancelled(inbound);
        if (stream) peer.notify("stream", { id: inbound.id, data: piece });
      });
    } catch (error) {
      if (!stream || hasBegun || inbound.cancelled || classifyFailure(error).data?.status) throw error;
      // Of a stream that never began, SDKs say only that it is empty. A whole call fails with the vendor's reason.
      return run(model, { request }, inbound);
    }
  }

  async function embed(model: Model, request: Wire.ModelRequest, inbound: Inbound): Promise<Wire.ModelResponse> {
    const embedOne = async (input: string) => {
      throwIfCancelled(inbound);
      return (await run(model, { request: { ...request, inputs: [input] } }, inbound)).vectors ?? [];
    };
    return { vectors: (await each(request.inputs ?? [], embedOne, concurrentEmbeddings)).flat() };
  }

  registry.serve("model", async (model: Model, params: ModelParams, inbound) => {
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
    const report = peer.serving && reports.get(peer.serving);
    if (!report) return false;
    const { usage, model = report.model } = reportedUse(payload);
    report.usage.input += usage.input;
    report.usage.output += usage.output;
    report.model = model;
    return true;
  };
}

function throwIfCancelled({ cancelled }: Inbound): void {
  if (cancelled) throw new RemoteError("the call was cancelled", { kind: "cancelled" });
}
