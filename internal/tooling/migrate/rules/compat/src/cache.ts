import type { IAgentRuntime } from "@elizaos/core";

export interface CacheOptions {
  /** When the entry ends, in milliseconds since 1970. */
  expires?: number;
}

export interface ICacheManager {
  get<T = unknown>(key: string): Promise<T | undefined>;
  set<T>(key: string, value: T, options?: CacheOptions): Promise<void>;
  delete(key: string): Promise<void>;
}

/** The runtime's cache, with the expiry that 1.x lacks. */
export function cacheOf(runtime: IAgentRuntime): ICacheManager {
  return {
    async get<T>(key: string) {
      const entry = await runtime.getCache<{ value: T; expires: number }>(key);
      if (entry?.expires && entry.expires <= Date.now()) {
        await runtime.deleteCache(key);
        return undefined;
      }
      return entry?.value;
    },
    async set(key, value, options) {
      await runtime.setCache(key, { value, expires: options?.expires ?? 0 });
    },
    async delete(key) {
      await runtime.deleteCache(key);
    },
  };
}
