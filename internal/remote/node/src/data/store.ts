import { randomUUID } from "node:crypto";
import type { IDatabaseAdapter, UUID } from "@elizaos/core";
import { unless } from "../errors.ts";
import type { Peer } from "../peer.ts";
import type { Json } from "../values.ts";
import type * as Wire from "../wire.ts";
import { count, patched } from "./fields.ts";

// Go's Store, by the kind of answer that a method gives.

interface Lookups {
  Memory(id: string): Wire.Memory;
  Entity(id: string): Wire.Entity;
  World(id: string): Wire.World;
  Room(id: string): Wire.Room;
  Participant(room: string, entity: string): Wire.Participant;
  Task(id: string): Wire.Task;
  Cache(key: string): Json;
}

interface Listings {
  Memories(query: Wire.MemoryQuery): Wire.Memory;
  SearchMemories(query: Wire.MemoryQuery, text: string): Wire.Memory;
  Components(entity: string): Wire.Component;
  Relationships(entity: string): Wire.Relationship;
  Worlds(): Wire.World;
  Rooms(query: { worldId?: string; entityId?: string }): Wire.Room;
  Participants(room: string): Wire.Participant;
  Tasks(query: { name?: string; roomId?: string; entityId?: string; tags?: string[] }): Wire.Task;
}

interface Writes {
  PutMemories: [memories: Wire.Memory[]];
  DeleteMemories: [ids: string[]];
  DeleteEntity: [id: string];
  PutComponent: [component: Wire.Component];
  DeleteComponent: [id: string];
  PutRelationship: [relationship: Wire.Relationship];
  DeleteRelationship: [source: string, target: string];
  DeleteWorld: [id: string];
  DeleteRoom: [id: string];
  PutParticipant: [participant: Wire.Participant];
  DeleteParticipant: [room: string, entity: string];
  DeleteTask: [id: string];
  PutCache: [key: string, value: Json];
  DeleteCache: [key: string];
}

/** The records that Go changes atomically. */
interface Records {
  Entity: Wire.Entity;
  World: Wire.World;
  Room: Wire.Room;
  Task: Wire.Task;
}

/** What plugins pass to one of ElizaOS's queries. Version 2.0 added `limit`, which wins over `count`, and `offset`. */
export type Query<Method extends keyof IDatabaseAdapter> = IDatabaseAdapter[Method] extends (query: infer Q) => unknown
  ? Q & { limit?: number; offset?: number }
  : never;

/** Answers an update that did not write. */
interface Stored<T> {
  version: string;
  found: boolean;
  record: T;
}

// Enough to keep the connection busy, and few enough to leave room for other calls.
const callsAtOnce = 32;

/** One agent's data, which Go holds. */
export class Store {
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(
    readonly host: Peer,
    readonly agentId: UUID,
  ) {}

  /** Resolves to undefined for a record that does not exist. */
  find<M extends keyof Lookups>(method: M, ...args: Parameters<Lookups[M]>) {
    return unless("not_found", this.host.call<ReturnType<Lookups[M]>>(`store.${method}`, args));
  }

  async list<M extends keyof Listings>(method: M, ...args: Parameters<Listings[M]>) {
    return (await this.host.call<ReturnType<Listings[M]>[] | null>(`store.${method}`, args)) ?? [];
  }

  countMemories(query: Wire.MemoryQuery): Promise<number> {
    return this.host.call("store.CountMemories", [query]);
  }

  async write<M extends keyof Writes>(method: M, ...args: Writes[M]): Promise<void> {
    await this.host.call(`store.${method}`, args);
  }

  /** Stores a record, unless there is one with its id. */
  create<K extends keyof Records>(kind: K, record: Records[K]): Promise<void> {
    return this.#swap(kind, record.id, (stored) => (stored ? undefined : record));
  }

  /** Changes a record, if it exists. */
  update<K extends keyof Records>(kind: K, id: string, change: (stored: Records[K]) => Records[K]): Promise<void> {
    return this.#swap(kind, id, (stored) => stored && change(stored));
  }

  /** Gives the calls on one kind of record, in ElizaOS's form. */
  table<K extends keyof Records, T extends { id?: UUID }>(
    kind: K,
    toWire: (record: T) => Records[K],
    fromWire: (wire: Records[K], agentId: UUID) => T,
  ) {
    const read = (wire: Records[K]) => fromWire(wire, this.agentId);
    return {
      read,
      get: (id: UUID) => this.find<keyof Records>(kind, id).then((wire) => (wire ? read(wire as Records[K]) : null)),

      /** Leaves a record that already has the id as it is. */
      create: async (record: T): Promise<UUID> => {
        const id = record.id || randomUUID();
        await this.create(kind, toWire({ ...record, id }));
        return id;
      },

      /** Changes the given fields of a record, if it exists. */
      update: (patch: T & { id: UUID }) => this.update(kind, patch.id, (wire) => toWire(patched(read(wire), patch))),
    };
  }

  /** Repeats a change until no other plugin or node has written in between. Undefined writes nothing. */
  #swap<K extends keyof Records>(kind: K, key: string, change: (stored?: Records[K]) => Records[K] | undefined) {
    const swap = (version?: string, record?: Records[K]) =>
      this.host.call<Stored<Records[K]> | null>(`store.Update${kind}`, { key, version, record });
    return this.exclusively(key, async () => {
      for (let stored = await swap(); stored; ) {
        const record = change(stored.found ? stored.record : undefined);
        stored = record ? await swap(stored.version, record) : null;
      }
    });
  }

  /**
   * Runs the changes to one record one after another. Go only replaces records
   * whole, so two partial updates at once would otherwise lose one of them.
   */
  exclusively<T>(id: string, change: () => Promise<T>): Promise<T> {
    const result = this.#queues.get(id)?.then(change, change) ?? change();
    const leave = () => this.#queues.get(id) === result && this.#queues.delete(id);
    this.#queues.set(id, result);
    result.then(leave, leave);
    return result;
  }
}

/** Maps items through calls, some at a time, and keeps their order. */
export async function each<T, R>(
  items: readonly T[],
  call: (item: T) => Promise<R>,
  atOnce = callsAtOnce,
): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += atOnce) {
    results.push(...(await Promise.all(items.slice(start, start + atOnce).map((item) => call(item)))));
  }
  return results;
}

/** Is `each` for look-ups, and leaves out what does not exist. */
export async function found<T, R>(items: readonly T[], find: (item: T) => Promise<R | null | undefined>): Promise<R[]> {
  return (await each([...new Set(items)], find)).filter((record) => record !== null && record !== undefined);
}

/** Applies a limit and an offset, either of which may be 0 or absent for none. */
export function page<T>(items: T[], limit?: number, offset?: number): T[] {
  return items.slice(count(offset)).slice(0, count(limit) || undefined);
}
