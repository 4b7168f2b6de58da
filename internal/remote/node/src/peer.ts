// One end of the JSON-RPC connection that docs/protocol.md describes.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Duplex } from "node:stream";
import { type ErrorData, messageOf, RemoteError } from "./errors.ts";

const maxFrameBytes = 64 * 1024 * 1024;
const methodNotFound = -32601;
const requestFailed = -32000;

interface Frame {
  id?: number;
  parent?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: ErrorData };
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onStream?(piece: never): void;
}

/** A request from the host, for as long as it is being served. */
export interface Inbound {
  readonly id: number;
  ended?: boolean;
  /** Set once the host has stopped waiting. */
  cancelled?: boolean;
}

/** Each handler names the type of its own params: the host is trusted to keep to the protocol. */
export type Handlers = Record<string, (params: never, request: Inbound) => unknown>;

export class Peer {
  readonly #socket: Duplex;
  readonly #handlers = new Map<string, Handlers[string]>();
  readonly #pending = new Map<number, Pending>();
  readonly #serving = new Map<number, Inbound>();
  readonly #current = new AsyncLocalStorage<Inbound | undefined>();
  #lastId = 0;
  #partialLine = "";

  constructor(socket: Duplex) {
    this.#socket = socket;
    socket.setEncoding("utf8");
    socket.on("data", (chunk: string) => this.#read(chunk));
  }

  /** Serves the host's requests and notifications of these names. */
  handle(handlers: Handlers): void {
    for (const [method, handler] of Object.entries(handlers)) this.#handlers.set(method, handler);
  }

  /** The request on whose behalf the calling code runs. It may have ended. */
  get serving(): Inbound | undefined {
    return this.#current.getStore();
  }

  /** Calls the host, on behalf of the request being served if there is one. `onStream` gets each piece of the answer. */
  call<T>(method: string, params?: unknown, onStream?: (piece: never) => void): Promise<T> {
    const id = ++this.#lastId;
    const parent = this.serving;
    return new Promise((resolve, reject) => {
      this.#write({ id, parent: parent?.ended ? undefined : parent?.id, method, params: params ?? null });
      this.#pending.set(id, { resolve, reject, onStream });
    });
  }

  notify(method: string, params: unknown): void {
    this.#write({ method, params });
  }

  /** Runs work that must outlive the request being served, and so not be cancelled with it. */
  detached<T>(work: () => T): T {
    return this.#current.run(undefined, work);
  }

  #write(frame: Frame): void {
    const line = JSON.stringify({ jsonrpc: "2.0", ...frame });
    // The host ends a child for an oversized line, so fail the one call. A UTF-16 unit is at most 3 bytes.
    if (line.length * 3 >= maxFrameBytes && Buffer.byteLength(line) >= maxFrameBytes) {
      throw new RangeError("a message to Elizago may be at most 64 MiB: pass large data by URL or in parts");
    }
    this.#socket.write(`${line}\n`);
  }

  #read(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#dispatch(JSON.parse(line));
  }

  #dispatch({ id, method, params, result, error }: Frame): void {
    if (method === undefined) {
      if (id === undefined) return;
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) pending?.reject(new RemoteError(error.message, error.data));
      else pending?.resolve(result ?? null);
    } else if (id !== undefined) {
      void this.#serve(id, method, params);
    } else if (method === "cancel") {
      const request = this.#serving.get((params as { id: number }).id);
      if (request) request.cancelled = true;
    } else if (method === "stream") {
      const piece = params as { id: number; data: never };
      this.#pending.get(piece.id)?.onStream?.(piece.data);
    } else {
      this.#handlers.get(method)?.(params as never, { id: 0 });
    }
  }

  async #serve(id: number, method: string, params: unknown): Promise<void> {
    const handler = this.#handlers.get(method);
    if (!handler) {
      this.#write({ id, error: { code: methodNotFound, message: `the TypeScript host has no method ${method}` } });
      return;
    }
    const request: Inbound = { id };
    this.#serving.set(id, request);
    try {
      const result = await this.#current.run(request, handler, params as never, request);
      this.#write({ id, result: result ?? null });
    } catch (error) {
      const data = error instanceof RemoteError ? error.data : undefined;
      this.#write({ id, error: { code: requestFailed, message: messageOf(error), data } });
    } finally {
      request.ended = true;
      this.#serving.delete(id);
    }
  }
}
