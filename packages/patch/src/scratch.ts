import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Workspace } from "@loadbearing/workspace";

/** For the git commands that work on files, not on objects. */
export async function inScratchFolder<Value>(
  workspace: Workspace,
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  const folder = await mkdtemp(join(workspace.git.dir, "patch-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}
