import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Workspace } from "@loadbearing/workspace";
import type { Carried } from "./carry.ts";

export async function applyWithGit(workspace: Workspace, input: Buffer, tree: string): Promise<Carried> {
  const env = { GIT_INDEX_FILE: join(workspace.git.dir, `index-${randomUUID()}`) };
  await workspace.git.bytes(["read-tree", tree], { env });
  const reversed = await workspace.git.attempt(["apply", "--cached", "--check", "--reverse"], { env, input });
  if (reversed.exitCode === 0) return { status: "already-applied", tree };
  const applied = await workspace.git.attempt(["apply", "--cached"], { env, input });
  if (applied.exitCode !== 0) return { status: "conflict", tree, reason: applied.stderr };
  return { status: "applied", tree: await workspace.git.text(["write-tree"], { env }) };
}
