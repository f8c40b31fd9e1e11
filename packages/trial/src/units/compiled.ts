import { type Build, type BuildPlace, currentUnits, readBuild } from "@loadbearing/build";
import { type Failure, type Trial, UsageError } from "@loadbearing/model";
import type { Scratch } from "../scratch/scratch.ts";
import { fromRoot } from "./compile.ts";

/** The sources that a failed build did compile for this tree, in every target that has them, and all that it has. */
export async function compiledSources(
  scratch: Scratch,
  failures: readonly Failure[],
): Promise<Pick<Trial, "compiled" | "sources">> {
  // A compiler that was ended may have left half an object.
  const isSpoilt = failures.some(({ kind }) => kind === "timeout" || kind === "crash" || kind === "configure");
  const build = isSpoilt ? undefined : await finishedBuild(scratch);
  if (build === undefined) return { compiled: [] };
  const current = new Set(await currentUnits(build, placeOf(scratch), scratch.basis));
  const sourceOf = ({ source }: { source: string }): string => fromRoot(scratch, source);
  const doubtful = new Set([
    ...build.units.filter((unit) => !current.has(unit)).map(sourceOf),
    ...failures.filter(({ kind }) => kind === "compile").map(({ unit, file }) => unit ?? file),
  ]);
  // A plain makefile may leave out of its dry run what a failed step would have led to.
  const listsAll = build.system === "ninja" || build.system === "cmake-makefiles";
  return {
    compiled: [...new Set([...current].map(sourceOf))].filter((source) => !doubtful.has(source)),
    sources: listsAll ? [...new Set(build.units.map(sourceOf))] : undefined,
  };
}

/** What the build system knows after the build step has run. */
export async function finishedBuild(scratch: Scratch): Promise<Build | undefined> {
  try {
    return await readBuild(placeOf(scratch));
  } catch (error) {
    if (error instanceof UsageError) return undefined; // The build left a folder that cannot be read, so nothing is known.
    throw error;
  }
}

function placeOf(scratch: Scratch): BuildPlace {
  const { root, buildDir, controlDir, check } = scratch;
  return { root, buildDir, controlDir, buildCommand: check.build, runner: scratch.runner(), isBuilt: true };
}
