import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { isWithin, type PathMapping, UsageError } from "@loadbearing/model";
import * as z from "zod";

/** Reads the values of `--path-map`. A relative TO starts from `cwd`. */
export function parsePathMap(texts: readonly string[], cwd: string): PathMapping[] {
  return texts.map((text) => {
    const [, from, to] = /^(\/[^=]+)=(.+)$/.exec(text) ?? [];
    if (from === undefined || to === undefined) {
      throw new UsageError(
        `--path-map ${text} is not FROM=TO with an absolute FROM. Write it like /src=. or /src=/home/me/project.`,
      );
    }
    const here = resolve(cwd, to);
    if (!existsSync(here))
      throw new UsageError(
        `--path-map ${text} leads to ${here}, which does not exist. TO is the folder on this machine.`,
      );
    return { from: resolve(from), to: realpathSync(here) };
  });
}

/** Rewrites each recorded path in a word, whether it stands alone or inside a flag such as `-L/src` or `-Wl,-T,/src/a`. */
export function mapPaths(word: string, mappings: readonly PathMapping[]): string {
  if (!mappings.some(({ from }) => word.includes(from))) return word;
  const longestFirst = mappings.toSorted((a, b) => b.from.length - a.from.length);
  return word.replace(/(?<=^|^-[A-Za-z]+|[=,:@])\/[^,:=]*/g, (path) => {
    const mapping = longestFirst.find(({ from }) => isWithin(path, from));
    // Where `to` lies inside `from`, a path that is there already must not be moved again.
    if (mapping === undefined || (mapping.to.length > mapping.from.length && isWithin(path, mapping.to))) return path;
    return mapping.to + path.slice(mapping.from.length);
  });
}

export interface RecordedFolders {
  source: string;
  build: string;
}

const MesonInfo = z.object({ directories: z.object({ source: z.string(), build: z.string() }) });

/** Where a CMake or Meson build folder says that it and its sources were when it was configured. */
export function recordedFolders(buildDir: string): RecordedFolders | undefined {
  const meson = join(buildDir, "meson-info", "meson-info.json");
  if (existsSync(meson)) return MesonInfo.safeParse(JSON.parse(readFileSync(meson, "utf8"))).data?.directories;
  const cache = join(buildDir, "CMakeCache.txt");
  if (!existsSync(cache)) return undefined;
  const text = readFileSync(cache, "utf8");
  const source = /^CMAKE_HOME_DIRECTORY:\w+=(.+)/m.exec(text)?.[1];
  const build = /^CMAKE_CACHEFILE_DIR:\w+=(.+)/m.exec(text)?.[1];
  return source === undefined || build === undefined ? undefined : { source, build };
}

/** The mapping that the folder's own records call for, if it is not where `mappings` put it. */
export function suggestPathMap(buildDir: string, mappings: readonly PathMapping[] = []): PathMapping | undefined {
  const recorded = recordedFolders(buildDir);
  if (recorded === undefined) return undefined;
  const mapped = mapPaths(recorded.build, mappings);
  if (existsSync(mapped) && realpathSync(mapped) === realpathSync(buildDir)) return undefined;
  // Climb while the names agree, as far as the folder that also held the sources.
  let [from, to] = [recorded.build, resolve(buildDir)];
  while (relative(from, recorded.source).startsWith("..") && basename(from) === basename(to) && dirname(from) !== "/") {
    [from, to] = [dirname(from), dirname(to)];
  }
  return { from, to };
}
