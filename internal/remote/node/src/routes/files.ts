import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { basename, extname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { HttpError } from "./request.ts";

const mediaTypes: Record<string, string> = {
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
  xml: "application/xml",
};

export function mediaType(extension: string): string {
  return mediaTypes[extension.replace(/^\./, "").toLowerCase()] ?? "application/octet-stream";
}

/** Matches `..` too. */
const hidden = /(^|[\\/])\.[^\\/]/;

/** Sends a file, or a folder's index.html. With a `root`, the path can reach nothing outside it, and nothing hidden. */
export async function sendFile(response: ServerResponse, path: string, root?: string): Promise<void> {
  const notFound = new HttpError(404, "There is no such file.");
  if (root !== undefined && hidden.test(path)) throw notFound;
  const file = root === undefined ? resolve(path) : join(root, path);
  const stats = await stat(file).catch(() => undefined);
  if (stats?.isDirectory()) return sendFile(response, "index.html", file);
  if (!stats?.isFile()) throw notFound;
  if (!response.hasHeader("content-type")) response.setHeader("content-type", mediaType(extname(file)));
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("content-length", stats.size);
  await pipeline(createReadStream(file), response);
}

/** Serves a static route. A folder's address must end in a slash, for its page to find the assets beside it. */
export async function sendFromFolder(response: ServerResponse, root: string, path: string): Promise<void> {
  const stats = hidden.test(path) ? undefined : await stat(join(root, path)).catch(() => undefined);
  if (!stats?.isDirectory() || path === "" || path.endsWith("/")) return sendFile(response, path, root);
  const query = /\?.*/s.exec(response.req.url ?? "")?.[0] ?? "";
  response.writeHead(307, { location: `./${encodeURIComponent(basename(path))}/${query}` }).end();
}
