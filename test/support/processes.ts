import { existsSync, readFileSync } from "node:fs";
import { vi } from "vitest";

/** A zombie has ended, though nobody may have collected it yet. */
export function isRunning(pid: number) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8") !== "";
  } catch {
    return false;
  }
}

export function until(condition: () => unknown) {
  return vi.waitUntil(condition, { timeout: 120_000, interval: 50 });
}

/** The process id that a step writes to a file once it runs. */
export async function pidIn(path: string) {
  return Number(await until(() => existsSync(path) && readFileSync(path, "utf8").trim()));
}
