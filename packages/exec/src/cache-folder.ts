import { AsyncLocalStorage } from "node:async_hooks";
import { mkdirSync, mkdtempSync, realpathSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, UsageError } from "@loadbearing/model";
import { thisOwner } from "./owner.ts";
import { runProcess } from "./process.ts";

const borrowedRoot = new AsyncLocalStorage<string>();

/** Gives `work` a cache of its own. Other jobs of this process keep the usual one. */
export function withCacheRoot<Value>(root: string, work: () => Promise<Value>): Promise<Value> {
  return borrowedRoot.run(root, work);
}

/** Where the cache and the scratch trees live. It may not exist yet. */
export function cacheRoot(): string {
  const chosen = borrowedRoot.getStore() ?? process.env.LOADBEARING_CACHE_DIR;
  if (chosen) return resolve(chosen);
  const usual = process.platform === "darwin" ? join(homedir(), "Library", "Caches") : join(homedir(), ".cache");
  return join(process.env.XDG_CACHE_HOME || usual, "loadbearing");
}

/** A folder of the cache, made if need be and private to this user. Tools print real paths, so this is one. */
export function cacheFolder(...names: string[]): string {
  const path = join(cacheRoot(), ...names);
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(
      `Cannot write to the cache: ${messageOf(error)}. Set LOADBEARING_CACHE_DIR to another folder.`,
    );
  }
  // Whoever can write here chooses the verdicts, and the scripts that we run.
  if (statSync(path).uid !== process.getuid?.()) {
    throw new UsageError(`${path} belongs to another user. Set LOADBEARING_CACHE_DIR to a folder of your own.`);
  }
  return realpathSync(path);
}

/** A new folder for one job's temporary files, which the job removes. Launchers can see it if they see the cache. */
export function newRunFolder(): string {
  return mkdtempSync(join(cacheFolder("runs"), `run-${thisOwner()}-`));
}

/** A new folder for logs, which outlasts the job. */
export function newLogFolder(): string {
  return mkdtempSync(join(cacheFolder("logs"), "log-"));
}

/** Removes a folder of ours, even if a build left parts of it read-only, as Go and Bazel do. */
export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(async () => {
    await runProcess(["find", path, "-type", "d", "!", "-perm", "-700", "-exec", "chmod", "u+rwx", "{}", ";"], {
      cwd: "/",
    });
    await remove();
  });
}
