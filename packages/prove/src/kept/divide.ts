import { type Change, type Granularity, type Part, type Parts, splitChange } from "@loadbearing/patch";
import { globMatcher, type TreeEdit, type Workspace } from "@loadbearing/workspace";
import { isBuildFile, registrations, type Sides } from "./registration.ts";
import { isTestFile } from "./test-files.ts";

/** A change, divided into what stays applied on both sides and what is to be judged. */
export interface Division {
  kept: Part[];
  /** `treeWith` starts from the base with the kept parts. */
  tried: Parts;
  /** Whether a file is kept whole. The other kept parts register tests in a build file. */
  keepsFile(path: string): boolean;
  /** Those of `--keep` that match no file of the change. */
  idleGlobs: string[];
}

export async function divideChange(
  workspace: Workspace,
  { base, headTree }: Change,
  by: Granularity,
  keep: readonly string[] | undefined,
): Promise<Division> {
  const keepsFile = keep === undefined ? isTestFile : globMatcher(keep);
  const runs = await splitChange(workspace, base.tree, headTree, "line");
  const sides = registeringLines(runs.list, keepsFile, keep === undefined);
  const treeOf = async (ofTests: boolean): Promise<string> => {
    const whole = runs.list.filter((run) => !sides.has(run) && run.files.every(keepsFile) === ofTests);
    const tree = await runs.treeWith(whole.map((run) => run.index));
    return workspace.trees.edit(tree, await sharedFiles(workspace, base.tree, headTree, sides, ofTests));
  };
  // Each half is read as a diff that ends at the head, so that its lines are numbered as in the new files.
  const tried = await splitChange(workspace, await treeOf(true), headTree, by);
  const kept = await splitChange(workspace, await treeOf(false), headTree, by === "change" ? "file" : by);
  const files = runs.list.flatMap((run) => run.files);
  const idleGlobs = (keep ?? []).filter((glob) => glob !== "" && !files.some(globMatcher([glob])));
  return { kept: kept.list, tried, keepsFile, idleGlobs };
}

/** Every run of each build file that registers a test. */
function registeringLines(
  runs: readonly Part[],
  keepsFile: (path: string) => boolean,
  isDefault: boolean,
): Map<Part, Sides> {
  const isKeptTest = (path: string): boolean => keepsFile(path) && isTestFile(path);
  const sides = new Map<Part, Sides>();
  if (!isDefault && !runs.some((run) => isKeptTest(run.file))) return sides;
  const paths = runs.filter((run) => run.kind !== "modified").flatMap((run) => run.files);
  const moved = { tests: paths.filter(isKeptTest), others: paths.filter((path) => !isKeptTest(path)) };
  const changed = runs.filter((run) => run.kind === "modified" && isBuildFile(run.file) && !keepsFile(run.file));
  for (const file of new Set(changed.map((run) => run.file))) {
    const own = changed.filter((run) => run.file === file);
    const found = registrations(own, moved);
    if (!found.some(({ added, removed }) => added.includes(true) || removed.includes(true))) continue;
    for (const [position, run] of own.entries()) sides.set(run, found[position] ?? { added: [], removed: [] });
  }
  return sides;
}

/** Those build files with only the lines of the tests changed, or only the others. */
async function sharedFiles(
  { trees }: Workspace,
  baseTree: string,
  headTree: string,
  sides: ReadonlyMap<Part, Sides>,
  ofTests: boolean,
): Promise<TreeEdit[]> {
  const paths = [...new Set([...sides.keys()].map((run) => run.file))];
  const entries = paths.length === 0 ? [] : await trees.list(headTree, paths);
  return Promise.all(
    entries.map(async ({ path, mode }) => {
      const blobs = await trees.read([`${baseTree}:${path}`, `${headTree}:${path}`]);
      const [before = [], after = []] = blobs.map((blob) => blob?.toString("latin1").split(/(?<=\n)/));
      for (const [run, { added, removed }] of [...sides].filter(([one]) => one.file === path).reverse()) {
        const staying = run.oldLines.filter((_, position) => removed[position] !== ofTests);
        const coming = run.newLines.filter((_, position) => added[position] === ofTests);
        const lines = [
          ...staying.map((line) => before[line - 1] ?? ""),
          ...coming.map((line) => after[line - 1] ?? ""),
        ];
        after.splice(run.line - 1, run.newLines.length, ...lines);
      }
      // The old file's last line may lack its newline, and no longer be last.
      const text = after.map((line, position) => (position < after.length - 1 ? line.replace(/\n?$/, "\n") : line));
      return { path, mode, content: Buffer.from(text.join(""), "latin1") };
    }),
  );
}
