import { whole } from "../values.ts";
import type { Store } from "./store.ts";

export function cacheMethods(store: Store) {
  return {
    async getCache<T>(key: string): Promise<T | undefined> {
      return (await store.find("Cache", key)) as T | undefined;
    },

    async setCache<T>(key: string, value: T): Promise<boolean> {
      await store.write("PutCache", key, whole(value));
      return true;
    },

    async deleteCache(key: string): Promise<boolean> {
      await store.write("DeleteCache", key);
      return true;
    },
  };
}
