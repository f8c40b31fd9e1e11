import { existsSync, realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type ChangeOptions, type CommonOptions, UsageError } from "@loadbearing/model";
import type { Workspace } from "@loadbearing/workspace";
import { namesRevisions, parseRange, readRevisions, readUncommittedWork, type TreePair } from "./revisions.ts";

export type SourceOptions = ChangeOptions & Pick<CommonOptions, "signal">;

export type Source = ({ kind: "trees" } & TreePair) | { kind: "patch"; description: string; content: Buffer };

let stdin: Promise<Buffer> | undefined;

export async function readSource(workspace: Workspace, options: SourceOptions): Promise<Source> {
  const { change: name, patch } = options;
  if (patch !== undefined) return { kind: "patch", description: "the patch", content: Buffer.from(patch) };
  if (name === undefined) return { kind: "trees", ...(await readUncommittedWork(workspace, options.base)) };
  if (name === "-")
    return { kind: "patch", description: "the patch on stdin", content: await (stdin ??= buffer(process.stdin)) };
  const path = resolve(workspace.cwd, name);
  if (!existsSync(path)) return { kind: "trees", ...(await readRevisions(workspace, name)) };
  if (await namesRevisions(workspace, name)) {
    const revision = parseRange(name) === undefined ? `${name}^0` : `${name}~0`;
    throw new UsageError(
      `'${name}' is both a path and a revision. Write ./${name} for the path, or ${revision} for the revision.`,
    );
  }
  workspace.notWork.push(relative(workspace.root, realpathSync(path)));
  return { kind: "patch", description: `patch ${name}`, content: await readFile(path) };
}
