import { UsageError } from "@loadbearing/model";
import type { Workspace } from "@loadbearing/workspace";
import { applySeries } from "./apply/series.ts";
import { failedParts } from "./explain.ts";
import type { Series } from "./read/patches.ts";
import { readSource, seriesOf, type SourceOptions } from "./source.ts";

export interface Carried {
  status: "applied" | "already-applied" | "conflict";
  /** After a conflict, the tree as it was given. */
  tree: string;
  reason?: string;
}

export interface Carry {
  descriptions: string[];
  /** Applies the changes in order, skipping the parts that the tree already has. */
  applyTo(tree: string): Promise<Carried>;
}

/** Call it before the working tree is read, so that a patch file named here is not taken for uncommitted work. */
export async function loadCarry(
  workspace: Workspace,
  changes: readonly string[],
  options: SourceOptions = {},
): Promise<Carry> {
  const { strip, fuzz, ignoreWhitespace, signal } = options;
  const loaded: (Series & { description: string })[] = [];
  for (const change of changes) {
    const source = await readSource(workspace, { change, signal });
    const series = await seriesOf(workspace, source);
    // Such a patch fits no tree, so no build should wait to find that out.
    const gap = series.patches
      .flatMap((patch) => patch.files)
      .flatMap((file) => file.hunks)
      .find((hunk) => hunk.gap)?.gap;
    if (gap !== undefined)
      throw new UsageError(
        `Cannot carry ${source.description}, as it is incomplete: ${gap.reason}. Get the whole diff.`,
      );
    loaded.push({ ...series, description: source.description });
  }
  return {
    descriptions: loaded.map((change) => change.description),
    async applyTo(start) {
      let tree = start;
      for (const { patches, description } of loaded) {
        const applied = await applySeries(workspace, patches, tree, { strip, fuzz, ignoreWhitespace });
        const failures = failedParts(applied.parts);
        if (failures.length > 0)
          return { status: "conflict", tree: start, reason: `${description} does not apply: ${failures.join("; ")}` };
        tree = applied.tree;
      }
      return { status: tree === start ? "already-applied" : "applied", tree };
    },
  };
}
