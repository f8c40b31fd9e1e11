import { existsSync } from "node:fs";
import { cp, lstat, mkdir, readdir, realpath, rm, stat } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { UsageError } from "@loadbearing/model";

/** What the inputs are now, for the cache key. */
export function stateOfInputs(inputs: readonly string[], usersRoot: string): Promise<string[][]> {
  return Promise.all(
    inputs.map(async (input) => {
      const path = join(usersRoot, input);
      if (isAbsolute(input) || !existsSync(path)) {
        throw new UsageError(
          `The input ${input} is not there. Give its path from the root of the checkout, ${usersRoot}.`,
        );
      }
      const files = (await stat(path)).isDirectory() ? await readdir(path, { recursive: true }) : [""];
      return Promise.all(
        files.sort().map(async (file) => {
          const { size, mtimeMs } = await (file === "" ? stat(path) : lstat(join(path, file)));
          return `${join(input, file)} ${size} ${mtimeMs}`;
        }),
      );
    }),
  );
}

export async function placeInputs(inputs: readonly string[], usersRoot: string, scratchRoot: string): Promise<void> {
  for (const input of inputs) {
    const path = join(scratchRoot, input);
    await rm(path, { recursive: true, force: true });
    await mkdir(dirname(path), { recursive: true });
    await cp(await realpath(join(usersRoot, input)), path, {
      recursive: true,
      preserveTimestamps: true,
      verbatimSymlinks: true,
    });
  }
}

/** How many folders above the root the inputs reach. */
export function levelsAbove(inputs: readonly string[]): number {
  return Math.max(0, ...inputs.map((input) => input.split("/").filter((name) => name === "..").length));
}
