// The SQL database of plugins that have a drizzle schema. Their queries are
// Postgres and touch only their own tables, so it stays in this process, apart
// from Go's store, and plugin-sql runs it as a library.

import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { IDatabaseAdapter, UUID } from "@elizaos/core";
import type { Runtime } from "../context.ts";
import { messageOf } from "../errors.ts";
import type { LoadedPlugin } from "../loader/load.ts";

const library = "@elizaos/plugin-sql";
const install = `npm install ${library}@1.7.2`;

interface Library {
  createDatabaseAdapter?(config: { dataDir?: string; postgresUrl?: string }, agentId: UUID): IDatabaseAdapter;
}

/**
 * Opens `runtime.db`, and creates or migrates the tables of the plugins' schemas. A database costs hundreds of
 * megabytes, so without a schema there is none. Without PLUGIN_POSTGRES_URL, PGlite keeps the data under `dataDir`.
 */
export async function openPluginDatabase(runtime: Runtime, plugins: LoadedPlugin[], dataDir: string) {
  const users = plugins.filter(({ plugin }) => plugin.schema);
  if (users.length === 0) return undefined;
  const url = runtime.getSetting("PLUGIN_POSTGRES_URL");
  const folder = join(dataDir, "pglite");
  const names = users.map(({ plugin }) => plugin.name).join(", ");

  const entry = locate([...users.map(({ dir }) => dir), process.cwd()]);
  if (!entry) throw new Error(`the database of ${names} needs ${library}: run "${install}" in ${process.cwd()}`);
  const sql: Library = await import(pathToFileURL(entry).href);
  const adapter = sql.createDatabaseAdapter?.(
    url ? { postgresUrl: String(url) } : { dataDir: folder },
    runtime.agentId,
  );
  if (!adapter?.runPluginMigrations) throw new Error(`${entry} cannot migrate a plugin's schema: run "${install}"`);

  try {
    await adapter.init();
    await adapter.runPluginMigrations(users.map(({ plugin }) => plugin) as Schemas);
  } catch (error) {
    // The first failure is the one to report.
    await adapter.close().catch(() => {});
    const place = url ? "the Postgres database that PLUGIN_POSTGRES_URL names" : folder;
    throw new Error(`cannot prepare the tables of ${names} in ${place}: ${messageOf(error)}`, { cause: error });
  }
  const db = adapter.db as { $client: unknown };
  runtime.db = db;
  runtime.getConnection = async () => db.$client;
  return adapter;
}

type Schemas = Parameters<NonNullable<IDatabaseAdapter["runPluginMigrations"]>>[0];

function locate(dirs: string[]): string | undefined {
  for (const dir of dirs) {
    try {
      return createRequire(resolve(dir, "package.json")).resolve(library);
    } catch {
      // Not installed there.
    }
  }
  return undefined;
}
