// Gives Node's response the members of Express's that plugins use.

import type { ServerResponse } from "node:http";
import { messageOf } from "../errors.ts";
import { whole } from "../values.ts";
import { mediaType, sendFile } from "./files.ts";
import { HttpError } from "./request.ts";

type HeaderValue = string | number | string[];
type Done = (error?: unknown) => void;

export function extendResponse(response: ServerResponse) {
  function finish(extension: string, body: string | Uint8Array) {
    if (!response.headersSent && !response.hasHeader("content-type")) extended.type(extension);
    response.end(body);
    return extended;
  }

  function set(name: string | Record<string, HeaderValue>, value: HeaderValue = "") {
    const headers = typeof name === "string" ? { [name]: value } : name;
    for (const [key, each] of Object.entries(headers)) response.setHeader(key, each);
    return extended;
  }

  const extended: ExpressResponse = Object.assign(response, {
    locals: {},
    set,
    header: set,
    get: (name: string) => response.getHeader(name),
    type: (type: string) => set("content-type", type.includes("/") ? type : mediaType(type)),
    json: (value: unknown) => finish("json", JSON.stringify(whole(value)) ?? ""),
    sendStatus: (code: number) => extended.status(code).send(""),

    status(code: number) {
      response.statusCode = code;
      return extended;
    },

    send(body: unknown) {
      if (typeof body === "string" || body === undefined) return finish("html", body ?? "");
      return body instanceof Uint8Array ? finish("bin", body) : extended.json(body);
    },

    redirect(...args: [string] | [number, string]) {
      const [code, location] = args.length === 1 ? [302, args[0]] : args;
      set("location", location).status(code).send("");
    },

    sendFile(
      path: string,
      options?: { root?: string } | Done,
      done = typeof options === "function" ? options : undefined,
    ) {
      sendFile(response, path, typeof options === "object" ? options.root : undefined).then(
        () => done?.(),
        (error) => (done ? done(error) : sendFailure(response, error)),
      );
      return extended;
    },
  });
  return extended;
}

interface ExpressResponse extends ServerResponse {
  status(code: number): this;
  type(type: string): this;
  json(value: unknown): this;
  send(body: unknown): this;
}

export function sendFailure(response: ServerResponse, error: unknown): void {
  if (response.writableEnded) return;
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const { status, message } = explain(error);
  // The handler may have described a body that it never sent.
  for (const name of response.getHeaderNames()) if (name.startsWith("content-")) response.removeHeader(name);
  response.writeHead(status, { "content-type": mediaType("json") });
  response.end(JSON.stringify({ success: false, error: { code: status, message } }));
}

/** The status is the one that ElizaOS gives. A plugin's own words may hold a secret or a path, so only the log has them. */
function explain(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (/not found|^ENOENT\b/.test(messageOf(error))) return new HttpError(404, "The plugin's route did not find that.");
  return new HttpError(500, "The plugin's route failed; the server's log has the cause.");
}
