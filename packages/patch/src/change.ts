import { type ChangeSummary, UsageError } from "@loadbearing/model";
import type { Revision, Workspace } from "@loadbearing/workspace";
import { applyWithGit } from "./apply.ts";
import { diffTrees } from "./diff.ts";
import { revisionOf, type TreePair } from "./revisions.ts";
import { readSource, type SourceOptions } from "./source.ts";

export interface Change {
  base: Revision;
  headTree: string;
  summary: ChangeSummary;
  notes: string[];
}

/** Reads a CHANGE in any of its forms. One that is empty, or that does not apply whole, is a `UsageError`. */
export async function loadChange(workspace: Workspace, options: SourceOptions): Promise<Change> {
  const source = await readSource(workspace, options);
  if (source.kind === "trees" && source.base.tree === source.headTree) {
    throw new UsageError(`There is no change in ${source.description}. Name a commit, a range or a patch.`);
  }
  if (source.kind === "trees" && (options.base === undefined || options.change === undefined)) return changeOf(source);
  const base = revisionOf(await workspace.commit(options.base ?? "HEAD"));
  const patch =
    source.kind === "patch" ? source.content : await diffTrees(workspace, source.base.tree, source.headTree);
  const { status, tree, reason } = await applyWithGit(workspace, patch, base.tree);
  if (status === "conflict") throw new UsageError(`${source.description} does not apply: ${reason}`);
  if (status === "already-applied")
    throw new UsageError(`${source.description} is already applied. Name an older --base.`);
  return changeOf({ description: source.description, base, headTree: tree, notes: [] });
}

function changeOf({ description, base, headTree, notes }: TreePair): Change {
  return {
    base,
    headTree,
    notes,
    summary: { description, baseCommit: base.commit, baseTree: base.tree, headTree, repairs: [] },
  };
}
