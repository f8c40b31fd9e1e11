import { currentUnits, readBuild } from "@loadbearing/build";
import { type Failure, UsageError } from "@loadbearing/model";
import type { Scratch } from "../scratch/scratch.ts";
import { fromRoot } from "./compile.ts";

/** The sources that a failed build did compile for this tree, in every target that has them. */
export async function compiledSources(scratch: Scratch, failures: readonly Failure[]): Promise<string[]> {
  // A compiler that was ended may have left half an object.
  if (failures.some(({ kind }) => kind === "timeout" || kind === "crash" || kind === "configure")) return [];
  const { root, buildDir, controlDir, check } = scratch;
  const place = { root, buildDir, controlDir, buildCommand: check.build, runner: scratch.runner(), isBuilt: true };
  try {
    const build = await readBuild(place);
    if (build === undefined) return [];
    const current = new Set(await currentUnits(build, place, scratch.basis));
    const sourceOf = ({ source }: { source: string }): string => fromRoot(scratch, source);
    const doubtful = new Set([
      ...build.units.filter((unit) => !current.has(unit)).map(sourceOf),
      ...failures.filter(({ kind }) => kind === "compile").map(({ unit, file }) => unit ?? file),
    ]);
    return [...new Set([...current].map(sourceOf))].filter((source) => !doubtful.has(source));
  } catch (error) {
    if (error instanceof UsageError) return []; // The build left a folder that cannot be read, so nothing is known.
    throw error;
  }
}
