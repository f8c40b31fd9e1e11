import type { CacheResult, CommonOptions } from "@loadbearing/model";
import { cacheUsage, trimCache } from "@loadbearing/trial";

export interface CacheOptions extends CommonOptions {
  /** Remove all that no running job uses. */
  clear?: boolean;
}

/** Shows the cache, or clears it. */
export async function cache({ clear = false }: CacheOptions = {}): Promise<CacheResult> {
  const before = await cacheUsage();
  if (!clear) return { schema: 1, command: "cache", ...before, notes: [] };
  await trimCache(0);
  const after = await cacheUsage();
  const notes = after.bytes > 0 ? ["What a running job uses was left."] : [];
  return { schema: 1, command: "cache", ...after, freedBytes: Math.max(0, before.bytes - after.bytes), notes };
}
