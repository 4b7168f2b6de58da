// Serves plugins' routes on a private port, to which the host forwards their requests.

import { timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Route, RouteResponse } from "@elizaos/core";
import { ComponentList } from "../component-list.ts";
import type { Context } from "../context.ts";
import { messageOf } from "../errors.ts";
import { isFile } from "../loader/manifest.ts";
import type * as Wire from "../wire.ts";
import { sendFile, sendFromFolder } from "./files.ts";
import { toMuxPatterns } from "./patterns.ts";
import { extendRequest, HttpError } from "./request.ts";
import { extendResponse, sendFailure } from "./response.ts";

/** Returns the function that registers a route. */
export function serveRoutes(context: Context, token: string) {
  const { peer, registry, runtime } = context;
  const routes = new ComponentList(context, () => runtime.routes, describe);
  let listening: Promise<{ port: number }> | undefined;

  function describe(route: Route): Wire.Registration[] {
    // `runtime.routes` has the plugin's name in each path, as in ElizaOS, and the host adds it again.
    const prefix = `/${registry.owner}/`;
    const path = route.path.startsWith(prefix) ? route.path.slice(prefix.length) : route.path;
    const isFolder = !route.handler && route.filePath && !isFile(route.filePath) && !/\*\w*$/.test(path);
    return toMuxPatterns(isFolder ? `${path}/*` : path).map((pattern) => ({
      kind: "route",
      method: route.type === "STATIC" ? "GET" : route.type,
      path: pattern,
      name: route.name,
      public: route.public === true,
    }));
  }

  async function serve({ handler, filePath, path }: Route, incoming: IncomingMessage, response: ServerResponse) {
    const request = await extendRequest(incoming, runtime);
    if (handler) return handler(request, extendResponse(response) as RouteResponse, runtime);
    if (!filePath) throw new Error("the route has neither a handler nor a filePath");
    if (isFile(filePath)) return sendFile(response, filePath);
    const wildcardName = /\*(\w+)$/.exec(path)?.[1] ?? 0;
    return sendFromFolder(response, filePath, request.params?.[wildcardName] ?? "");
  }

  async function receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { "x-elizago-token": given = "", "x-elizago-route": id = "" } = request.headers;
    try {
      if (!isSameSecret(String(given), token)) throw new HttpError(403, "This port serves only Elizago.");
      await registry.use(decodeURIComponent(String(id)), (route: Route) => serve(route, request, response));
    } catch (error) {
      if (!(error instanceof HttpError)) runtime.logger.warn({ route: id, error: messageOf(error) }, "a route failed");
      sendFailure(response, error);
    }
  }

  async function listen(): Promise<{ port: number }> {
    // Most plugins have no routes, and need not pay for the module.
    const { createServer } = await import("node:http");
    const server = createServer(receive);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { port: (server.address() as AddressInfo).port };
  }

  peer.handle({
    listen() {
      listening ??= peer.detached(listen);
      return listening;
    },
  });

  return (route: Route) => routes.register({ ...route, path: `/${registry.owner}/${route.path.replace(/^\//, "")}` });
}

function isSameSecret(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
