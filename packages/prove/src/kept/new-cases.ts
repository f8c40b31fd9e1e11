import type { Part } from "@loadbearing/patch";
import type { Workspace } from "@loadbearing/workspace";
import { isBuildFile } from "./registration.ts";
import { isTestFile } from "./test-files.ts";

/**
 * Those of the test cases that the change brings. Both sides run them, so only the text can tell: the kept parts gain
 * the case's name, and no test or build file of the base has it.
 */
export async function newCases(
  names: readonly string[],
  kept: readonly Part[],
  { git }: Workspace,
  baseTree: string,
): Promise<Set<string>> {
  const added = kept.flatMap((part) => part.added).join("\n");
  const gained = names.filter((name) => hasWord(added, ownName(name)));
  if (gained.length === 0) return new Set();
  const search = ["grep", "-z", "-o", "-w", "-I", "-F", "-f", "-", baseTree];
  const { stdout } = await git.attempt(search, { input: gained.map(ownName).join("\n") });
  const old = new Set<string>();
  for (const row of stdout.toString().split("\n")) {
    const [path = "", word = ""] = row.slice(baseTree.length + 1).split("\0");
    if (isTestFile(path) || isBuildFile(path) || kept.some((part) => part.file === path)) old.add(word);
  }
  return new Set(gained.filter((name) => !old.has(ownName(name))));
}

/** Runners put a file or a suite before a case's own name, and its parameters after it. */
function ownName(name: string): string {
  const pieces = name.replace(/ \([\w.]+\)$|\[.*\]$/, "").split(/::| > | › |\.(?=[A-Za-z_])/);
  return pieces.at(-1) ?? "";
}

function hasWord(text: string, word: string): boolean {
  const isWordAt = (position: number): boolean => /\w/.test(text[position] ?? "");
  for (let at = text.indexOf(word); word !== "" && at >= 0; at = text.indexOf(word, at + 1)) {
    if (!isWordAt(at - 1) && !isWordAt(at + word.length)) return true;
  }
  return false;
}
