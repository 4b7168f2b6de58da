// Keeps the host's list of this child's components in step with ours.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Logger } from "@elizaos/core";
import { messageOf, RemoteError } from "./errors.ts";
import type { Inbound, Peer } from "./peer.ts";
import type * as Wire from "./wire.ts";

interface Addition {
  plugin: string;
  components: Wire.Registration[];
}

export class Registry {
  readonly #entries = new Map<string, { plugin: string; item: unknown }>();
  readonly #owner = new AsyncLocalStorage<string>();
  readonly #watchers: (() => void)[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  /** The last addition in the queue, for as long as more components can join it. */
  #openAddition?: Addition;
  #mirrored: Wire.Registration[] = [];

  constructor(
    private readonly peer: Peer,
    private readonly logger: Logger,
    /** Owns what is registered by code that cannot be traced to a plugin. */
    private readonly defaultPlugin: string,
  ) {}

  /** The plugin whose code is running. */
  get owner(): string {
    return this.#owner.getStore() ?? this.defaultPlugin;
  }

  runAs<T>(plugin: string, work: () => T): T {
    return this.#owner.run(plugin, work);
  }

  /** Runs `work` with the item that was added under `id`, as its plugin. */
  use<Item, T>(id: string, work: (item: Item) => T): T {
    const entry = this.#entries.get(id);
    if (!entry) throw new RemoteError(`the component ${id} has been removed`, { kind: "not_found" });
    return this.#owner.run(entry.plugin, work, entry.item as Item);
  }

  /** Serves the host's calls of one name to components. `work` gets the item that the call's id names. */
  serve<Item, Params>(method: string, work: (item: Item, params: Params, request: Inbound) => unknown): void {
    this.peer.handle({
      [method]: (params: Params & { id: string }, request) =>
        this.use(params.id, (item: Item) => work(item, params, request)),
    });
  }

  /** Registers an item at once, notifies the host soon after, and returns an id that is the same in every run. */
  add(component: Wire.Registration, item: unknown): string {
    const plugin = this.owner;
    const { kind, type, method, path, name } = component;
    const stem = `${plugin}/${kind}/${path ? `${method} ${path}` : (type ?? name)}`;
    let id = stem;
    for (let copy = 2; this.#entries.has(id); copy++) id = `${stem}#${copy}`;
    this.#entries.set(id, { plugin, item });

    if (this.#openAddition?.plugin !== plugin) {
      const addition: Addition = { plugin, components: [] };
      this.enqueue(() => this.#send(addition));
      this.#openAddition = addition;
    }
    this.#openAddition.components.push({ ...component, id });
    return id;
  }

  remove(ids: string[]): void {
    for (const id of ids) this.#entries.delete(id);
    this.enqueue(() => this.peer.call("remove", { ids }));
  }

  /** Queues a change to the agent behind those made before it. No caller waits for it, so a failure is logged. */
  enqueue(change: () => Promise<unknown>): void {
    this.#openAddition = undefined;
    this.#queue = this.#queue
      .then(() => this.peer.detached(change))
      .catch((error) => this.logger.warn({ error: messageOf(error) }, "Elizago refused a plugin's change"));
  }

  /** Adds a check for changes that plugins make in place, which nothing announces. */
  watch(check: () => void): void {
    this.#watchers.push(check);
  }

  /** Resolves when the host knows of every change so far. */
  async sync(): Promise<void> {
    for (const check of this.#watchers) check();
    await this.#queue;
  }

  /** Takes the host's list of the agent's components. */
  mirror(components: Wire.Registration[]): void {
    this.#mirrored = components;
  }

  /** The agent's components of one kind, in the host's order. Those of other processes have no id. */
  mirrored(kind: Wire.Registration["kind"]): Wire.Registration[] {
    return this.#mirrored.filter((component) => component.kind === kind);
  }

  async #send(addition: Addition): Promise<void> {
    if (this.#openAddition === addition) this.#openAddition = undefined;
    const { plugin, components } = addition;
    try {
      await this.peer.call("add", addition);
    } catch (error) {
      // The host takes all or none, and ElizaOS would not lose a plugin over one component.
      if (components.length > 1) {
        for (const component of components) await this.#send({ plugin, components: [component] });
      } else {
        this.logger.warn({ component: components[0]?.id, error: messageOf(error) }, "a component was left out");
      }
    }
  }
}
