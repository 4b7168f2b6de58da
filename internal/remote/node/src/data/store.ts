import type { UUID } from "@elizaos/core";
import { type Peer, RemoteError } from "../peer.ts";
import type {
  Json,
  WireComponent,
  WireEntity,
  WireMemory,
  WireMemoryQuery,
  WireParticipant,
  WireRelationship,
  WireRoom,
  WireTask,
  WireWorld,
} from "./records.ts";

export type Host = Pick<Peer, "call">;

// Go's Store, by the kind of answer that a method gives.

interface Lookups {
  Memory(id: string): WireMemory;
  Entity(id: string): WireEntity;
  World(id: string): WireWorld;
  Room(id: string): WireRoom;
  Participant(room: string, entity: string): WireParticipant;
  Task(id: string): WireTask;
  Cache(key: string): Json;
}

interface Listings {
  Memories(query: WireMemoryQuery): WireMemory;
  SearchMemories(query: WireMemoryQuery, text: string): WireMemory;
  Components(entity: string): WireComponent;
  Relationships(entity: string): WireRelationship;
  Worlds(): WireWorld;
  Rooms(query: { worldId?: string; entityId?: string }): WireRoom;
  Participants(room: string): WireParticipant;
  Tasks(query: { name?: string; roomId?: string; entityId?: string; tags?: string[] }): WireTask;
}

interface Writes {
  PutMemories: [memories: WireMemory[]];
  DeleteMemories: [ids: string[]];
  DeleteEntity: [id: string];
  PutComponent: [component: WireComponent];
  DeleteComponent: [id: string];
  PutRelationship: [relationship: WireRelationship];
  DeleteRelationship: [source: string, target: string];
  DeleteWorld: [id: string];
  DeleteRoom: [id: string];
  PutParticipant: [participant: WireParticipant];
  DeleteParticipant: [room: string, entity: string];
  PutTask: [task: WireTask];
  DeleteTask: [id: string];
  PutCache: [key: string, value: Json];
  DeleteCache: [key: string];
}

/** The records that Go changes atomically. */
interface Records {
  Entity: WireEntity;
  World: WireWorld;
  Room: WireRoom;
}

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
    readonly host: Host,
    readonly agentId: UUID,
  ) {}

  /** Resolves to undefined for a record that does not exist. */
  async find<M extends keyof Lookups>(method: M, ...args: Parameters<Lookups[M]>) {
    try {
      return await this.host.call<ReturnType<Lookups[M]>>(`store.${method}`, args);
    } catch (error) {
      if (failedWith(error, "not_found")) return undefined;
      throw error;
    }
  }

  async list<M extends keyof Listings>(method: M, ...args: Parameters<Listings[M]>) {
    return (await this.host.call<ReturnType<Listings[M]>[] | null>(`store.${method}`, args)) ?? [];
  }

  countMemories(query: WireMemoryQuery): Promise<number> {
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

export function failedWith(error: unknown, kind: RemoteError["kind"]): boolean {
  return error instanceof RemoteError && error.kind === kind;
}

/** Maps items through calls to the host, some at a time, and keeps their order. */
export async function each<T, R>(items: readonly T[], call: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += callsAtOnce) {
    results.push(...(await Promise.all(items.slice(start, start + callsAtOnce).map((item) => call(item)))));
  }
  return results;
}

/** Is `each` for look-ups, and leaves out what does not exist. */
export async function found<T, R>(items: readonly T[], find: (item: T) => Promise<R | null | undefined>): Promise<R[]> {
  return (await each([...new Set(items)], find)).filter((record) => record !== null && record !== undefined);
}

/** Applies a limit and an offset, either of which may be 0 for none. */
export function page<T>(items: T[], limit: number, offset = 0): T[] {
  return items.slice(offset, limit ? offset + limit : undefined);
}
