import { explainLinkFailures } from "@loadbearing/build";
import type { Failure } from "@loadbearing/model";
import type { Scratch } from "./scratch/scratch.ts";
import { compiledSources } from "./units/compiled.ts";

export interface Inspection {
  failures: Failure[];
  /** Sources known to have compiled. */
  compiled: string[];
}

/** Learns from the files of a failed build what its log does not say, before the slot is used again. */
export async function inspectFailedBuild(scratch: Scratch, failures: Failure[]): Promise<Inspection> {
  const explained = await explainLinkFailures(failures, {
    root: scratch.root,
    buildDir: scratch.buildDir,
    runner: scratch.runner(),
  });
  return { failures: explained, compiled: await compiledSources(scratch, failures) };
}
