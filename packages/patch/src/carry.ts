import type { Workspace } from "@loadbearing/workspace";
import { applyWithGit } from "./apply.ts";
import { diffTrees } from "./diff.ts";
import { readSource, type SourceOptions } from "./source.ts";

export interface Carried {
  status: "applied" | "already-applied" | "conflict";
  /** After a conflict, the tree as it was given. */
  tree: string;
  reason?: string;
}

export interface Carry {
  descriptions: string[];
  /** Applies the changes in order, skipping what the tree already has. */
  applyTo(tree: string): Promise<Carried>;
}

/** Call it before the working tree is read, so that a patch file named here is not taken for uncommitted work. */
export async function loadCarry(
  workspace: Workspace,
  changes: readonly string[],
  options: SourceOptions = {},
): Promise<Carry> {
  const sources = await Promise.all(changes.map((change) => readSource(workspace, { change, signal: options.signal })));
  return {
    descriptions: sources.map((source) => source.description),
    async applyTo(start) {
      let tree = start;
      for (const source of sources) {
        const patch =
          source.kind === "patch" ? source.content : await diffTrees(workspace, source.base.tree, source.headTree);
        const carried = await applyWithGit(workspace, patch, tree);
        if (carried.status === "conflict") return { ...carried, tree: start };
        tree = carried.tree;
      }
      return { status: tree === start ? "already-applied" : "applied", tree };
    },
  };
}
