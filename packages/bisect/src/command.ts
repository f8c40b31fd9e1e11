import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, normalize, relative, resolve } from "node:path";
import { inheritedEnvironment, quoteAll } from "@loadbearing/exec";
import { namedWords } from "@loadbearing/trial";
import type { Workspace } from "@loadbearing/workspace";

const LARGEST_SCRIPT = 1 << 20;
const BUILD_FOLDER_MARKS = ["CMakeCache.txt", "build.ninja"];

/** The words after `--` as a test step, and the untracked files that it needs. `tree` is the bad end's. */
export async function commandAsTest(
  workspace: Workspace,
  argv: readonly string[],
  tree: string,
): Promise<{ test: string; inputs: string[] }> {
  const { root, cwd } = workspace;
  // It runs in the root, as under git. A file that is only in the folder where it was typed is still found.
  const words = argv.map((word) => {
    const isOnlyHere =
      !existsSync(resolve(root, word)) && statSync(resolve(cwd, word), { throwIfNoEntry: false })?.isFile();
    return isOnlyHere ? `./${relative(root, resolve(cwd, word))}` : word;
  });
  const [only = "", ...others] = words;
  const test = others.length === 0 && !existsSync(resolve(root, only)) ? only : quoteAll(words);
  const named = [...new Set(namedWords(test, inheritedEnvironment()).map((word) => normalize(word)))];
  const scripts = named.filter((path) => !isAbsolute(path) && isScript(root, path));
  const inside = scripts.filter((path) => !path.startsWith("../"));
  const tracked = new Set(
    inside.length === 0 ? [] : (await workspace.trees.list(tree, inside)).map(({ path }) => path),
  );
  return { test, inputs: scripts.filter((path) => !tracked.has(path)) };
}

/** Only text from outside a build folder: a program that the user once built would stand in for each commit's own. */
function isScript(root: string, path: string): boolean {
  for (let folder = dirname(path); !/^\.\.?$|\/\.\.$/.test(folder); folder = dirname(folder)) {
    if (BUILD_FOLDER_MARKS.some((mark) => existsSync(join(root, folder, mark)))) return false;
  }
  try {
    const stat = statSync(join(root, path));
    return stat.isFile() && stat.size <= LARGEST_SCRIPT && !readFileSync(join(root, path)).includes(0);
  } catch {
    return false; // Most words name no file.
  }
}
