import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "@loadbearing/exec";
import { codeOf } from "@loadbearing/model";
import { lock } from "proper-lockfile";
import { digest } from "../cache/digest.ts";

/** A folder of the cache that is ours alone for now. It outlasts the run, so that the next one can build warm. */
export interface Slot {
  dir: string;
  release(): Promise<void>;
}

/** A killed run's lock is given up after this long. Until then, the next run takes another slot. */
const STALE_LOCK_MS = 60_000;

export async function takeSlot(family: unknown): Promise<Slot> {
  for (let number = 1; ; number++) {
    const dir = join(cacheFolder("slots"), `${digest(family).slice(0, 12)}-${number}`);
    await mkdir(dir, { recursive: true });
    try {
      // A lock is lost when the cache is deleted under us. The next trial finds that out by itself.
      const unlock = await lock(dir, { stale: STALE_LOCK_MS, onCompromised: () => {} });
      return { dir, release: () => unlock().catch(() => {}) };
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw error;
    }
  }
}
