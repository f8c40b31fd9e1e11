import { availableParallelism } from "node:os";
import { basename, isAbsolute, join, relative } from "node:path";
import { compileCommand, compileUnit, type Unit } from "@loadbearing/build";
import { quoteAll } from "@loadbearing/exec";
import pLimit from "p-limit";
import { digest } from "../cache/digest.ts";
import type { Scratch } from "../scratch/scratch.ts";
import { readStep, type StepResult } from "../step.ts";

/** A path from the root of the scratch tree. One outside it stays absolute. */
export function fromRoot({ root }: Pick<Scratch, "root">, path: string): string {
  return path.startsWith(`${root}/`) ? relative(root, path) : path;
}

/** Those of the paths that are in the scratch tree, from its root. */
export function inTree(scratch: Pick<Scratch, "root">, paths: readonly string[]): string[] {
  return paths.map((path) => fromRoot(scratch, path)).filter((path) => !isAbsolute(path));
}

/** Compiles one unit with its real command. The object goes outside the build folder, to the same path every time. */
export async function compileInScratch(
  scratch: Scratch,
  unit: Unit,
  log: string,
): Promise<StepResult & { object: string }> {
  const folder = digest([unit.source, unit.target, unit.output]).slice(0, 16);
  const object = join(scratch.controlDir, "objects", folder, `${basename(unit.source)}.o`);
  const { exitCode, seconds } = await compileUnit(unit, scratch.runner(), { object, log });
  const record = { name: "build" as const, command: quoteAll(compileCommand(unit, object)), exitCode, seconds, log };
  const read = await readStep(record, { check: scratch.check, root: scratch.root, buildDir: unit.directory });
  const result = await scratch.supplies.blameInputs(read, unit);
  const own = { unit: fromRoot(scratch, unit.source), target: unit.target };
  return { ...result, object, failures: result.failures.map((failure) => ({ ...failure, ...own })) };
}

/** Maps on every core, or `jobs` at a time. It rejects only once all have ended, so that none still uses the tree. */
export async function mapOnCores<Item, Value>(
  items: readonly Item[],
  jobs: number | undefined,
  work: (item: Item, position: number) => Promise<Value>,
): Promise<Value[]> {
  const limit = pLimit(jobs ?? availableParallelism());
  const running = items.map((item, position) => limit(work, item, position));
  await Promise.allSettled(running);
  return Promise.all(running);
}
