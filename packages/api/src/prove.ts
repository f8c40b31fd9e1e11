import { writeFile } from "node:fs/promises";
import { relative, resolve } from "node:path";
import type { CheckOptions, ProveChoices, ProveResult } from "@loadbearing/model";
import { designExperiment, runExperiment } from "@loadbearing/prove";
import { startFolder, withLab } from "./session.ts";

export interface ProveOptions extends CheckOptions, ProveChoices {
  /** A file to which to write the smallest patch found that still passes, the kept files included. */
  minimal?: string;
}

/** Shows that the check fails without a change and passes with it, then judges each part of the change. */
export async function prove(options: ProveOptions = {}): Promise<ProveResult> {
  const minimalPatch = options.minimal === undefined ? undefined : resolve(startFolder(options), options.minimal);
  return withLab(options, async (lab) => {
    // What an earlier run wrote there is no part of the uncommitted work.
    if (minimalPatch !== undefined) lab.workspace.notWork.push(relative(lab.workspace.root, minimalPatch));
    const proof = await runExperiment(lab, await designExperiment(lab, options));
    if (minimalPatch === undefined) return proof.result;
    const patch = await proof.minimalPatch();
    if (patch === undefined) {
      return {
        ...proof.result,
        notes: [...proof.result.notes, "--minimal wrote nothing, as the change is not proven."],
      };
    }
    await writeFile(minimalPatch, patch);
    return { ...proof.result, minimalPatch };
  });
}
