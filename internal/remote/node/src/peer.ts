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

export interface CallOptions {
  /** Receives each piece of the answer, in order, before the call resolves. */
  onStream?: (data: unknown) => void;
  signal?: AbortSignal;
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onStream: CallOptions["onStream"];
}

/** A request from the host, for as long as it is being served. */
export class Inbound {
  ended = false;
  #controller?: AbortController;

  constructor(
    readonly id: number,
    /** Sends a piece of the answer. */
    readonly stream: (data: unknown) => void,
  ) {}

  /** Aborts when the host stops waiting. Made on demand, as most requests never ask. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  cancel(): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(new RemoteError("the call was cancelled", { kind: "cancelled" }));
  }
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

  /** Calls the host, on behalf of the request being served if there is one. */
  call<T>(method: string, params?: unknown, { onStream, signal }: CallOptions = {}): Promise<T> {
    const id = ++this.#lastId;
    const parent = this.serving;
    const answer = new Promise<unknown>((resolve, reject) => {
      signal?.throwIfAborted();
      this.#write({ id, parent: parent?.ended ? undefined : parent?.id, method, params: params ?? null });
      this.#pending.set(id, { resolve, reject, onStream });
    }) as Promise<T>;
    if (!signal) return answer;

    const cancel = () => {
      this.notify("cancel", { id });
      this.#takePending(id)?.reject(signal.reason);
    };
    signal.addEventListener("abort", cancel, { once: true });
    return answer.finally(() => signal.removeEventListener("abort", cancel));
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
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      const line = this.#partialLine + chunk.slice(start, end);
      this.#partialLine = "";
      start = end + 1;
      this.#dispatch(JSON.parse(line));
    }
    this.#partialLine += chunk.slice(start);
  }

  #dispatch({ id, method, params, result, error }: Frame): void {
    if (method === undefined) {
      const pending = id === undefined ? undefined : this.#takePending(id);
      if (error) pending?.reject(new RemoteError(error.message, error.data));
      else pending?.resolve(result ?? null);
    } else if (id !== undefined) {
      void this.#serve(id, method, params);
    } else if (method === "cancel") {
      this.#serving.get((params as { id: number }).id)?.cancel();
    } else if (method === "stream") {
      const piece = params as { id: number; data: unknown };
      this.#pending.get(piece.id)?.onStream?.(piece.data);
    } else {
      this.#handlers.get(method)?.(params as never, new Inbound(0, () => {}));
    }
  }

  async #serve(id: number, method: string, params: unknown): Promise<void> {
    const handler = this.#handlers.get(method);
    if (!handler) {
      this.#write({ id, error: { code: methodNotFound, message: `the TypeScript host has no method ${method}` } });
      return;
    }
    const request = new Inbound(id, (data) => this.notify("stream", { id, data }));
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

  #takePending(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    return pending;
  }
}
