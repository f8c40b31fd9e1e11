import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type LinkCommand, productOf } from "./command.ts";
import { splitArguments } from "./words.ts";

/** The `CMakeFiles/NAME.dir` of each current target. A search of the folder would also find removed ones. */
export function targetFolders(buildDir: string, locate: (word: string) => string): string[] {
  const list = readFileSync(join(buildDir, "CMakeFiles", "TargetDirectories.txt"), "utf8");
  return list.split("\n").filter(Boolean).map(locate);
}

/** CMake's Makefiles keep each target's commands in `link.txt`, so make, which runs things even under `-n`, is not asked. */
export function makefileLinks(buildDir: string, locate: (word: string) => string): LinkCommand[] {
  return targetFolders(buildDir, locate).flatMap((folder) => {
    const cwd = dirname(dirname(folder));
    const scripts = ["dlink.txt", "link.txt"].map((name) => join(folder, name)).filter(existsSync);
    const lines = scripts.flatMap((script) => readFileSync(script, "utf8").split("\n"));
    return lines.flatMap((line) => {
      const argv = splitArguments(line).map(locate);
      const product = productOf({ argv, cwd });
      return product === undefined ? [] : [{ ...product, target: basename(folder, ".dir"), argv, cwd }];
    });
  });
}
