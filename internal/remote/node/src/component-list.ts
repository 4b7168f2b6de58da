import type { Context } from "./context.ts";
import { messageOf } from "./errors.ts";
import type * as Wire from "./wire.ts";

/** One of the runtime's public arrays, which plugins push to, splice and replace as they please. */
export class ComponentList<Item extends object> {
  readonly #ids = new Map<Item, string[]>();
  readonly #standIns = new WeakSet<Item>();
  /** The item behind each cover. */
  readonly #covered = new WeakMap<Item, Item>();

  constructor(
    private readonly context: Context,
    private readonly items: () => Item[],
    private readonly describe: (item: Item) => Wire.Registration | Wire.Registration[],
  ) {
    context.registry.watch(() => this.#reconcile());
  }

  register(item: Item): void {
    this.items().push(item);
    this.#reconcile();
  }

  /** Lists objects that stand for the components of other processes, in place of the previous ones. */
  setStandIns(standIns: Item[]): void {
    const items = this.items();
    const own = items.filter((item) => !this.#standIns.has(item));
    for (const standIn of standIns) this.#standIns.add(standIn);
    items.splice(0, items.length, ...standIns, ...own);
  }

  /** Lists a cover in place of the item that has `id`. The host's calls still reach the item. */
  cover(id: string, coverOf: (item: Item) => Item): void {
    const items = this.items();
    for (const [at, item] of items.entries()) {
      if (!this.#ids.get(item)?.includes(id)) continue;
      const cover = coverOf(item);
      this.#covered.set(cover, item);
      items[at] = cover;
    }
  }

  has(item: Item): boolean {
    return this.#uncovered().has(item);
  }

  #uncovered(): Set<Item> {
    return new Set(this.items().map((item) => this.#covered.get(item) ?? item));
  }

  #reconcile(): void {
    const { registry, runtime } = this.context;
    const listed = this.#uncovered();
    // Removals go first, so that a replacement gets the id of what it replaces.
    for (const [item, ids] of this.#ids) {
      if (listed.has(item)) continue;
      this.#ids.delete(item);
      registry.remove(ids);
    }
    for (const item of listed) {
      if (this.#ids.has(item) || this.#standIns.has(item)) continue;
      const ids: string[] = [];
      this.#ids.set(item, ids);
      try {
        for (const component of [this.describe(item)].flat()) ids.push(registry.add(component, item));
      } catch (error) {
        runtime.logger.warn({ plugin: registry.owner, error: messageOf(error) }, "a component was left out");
      }
    }
  }
}
