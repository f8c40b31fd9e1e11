import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { messageOf, type PathMapping, UsageError } from "@loadbearing/model";
import * as z from "zod";
import type { Build } from "../graph.ts";
import { mapPaths } from "../link/path-map.ts";
import { expandResponseFiles, splitCommands } from "../link/words.ts";
import { HEADER_FILE, SOURCE_FILE, targetInPath, type Unit, unitsOf } from "../units/unit.ts";

const Entry = z
  .object({
    directory: z.string(),
    file: z.string(),
    command: z.string().optional(),
    arguments: z.array(z.string()).optional(),
  })
  .refine((entry) => entry.command !== undefined || entry.arguments !== undefined, "has no command or arguments");

/** The units of a JSON compilation database, in either of its forms. */
export function readDatabase(path: string, pathMap: readonly PathMapping[] = []): Unit[] {
  const locate = (word: string): string => mapPaths(word, pathMap);
  const entries = entriesOf(path);
  const sources: string[] = [];
  const units = entries.flatMap((entry) => {
    const directory = resolve(dirname(path), locate(entry.directory));
    const source = resolve(directory, locate(entry.file));
    sources.push(source);
    const commands = entry.arguments
      ? [{ argv: entry.arguments, cwd: directory }]
      : splitCommands(entry.command ?? "", directory);
    return commands.flatMap(({ argv, cwd }) =>
      unitsOf(expandResponseFiles(argv, cwd, locate).map(locate), cwd, source),
    );
  });
  const compiled = new Set(units.map(({ source }) => source));
  const unread = sources.findIndex((source) => SOURCE_FILE.test(source) && !compiled.has(source));
  if (unread !== -1) {
    throw new UsageError(
      `Entry ${unread + 1} of ${path} is no gcc-style command that compiles ${sources[unread]}. Mend or remove that entry.`,
    );
  }
  // Fortran and the like may be listed too.
  const ours = units.filter(
    ({ source, flags }) =>
      SOURCE_FILE.test(source) || HEADER_FILE.test(source) || flags.some((flag) => flag.startsWith("-x")),
  );
  // Tools that append to a database repeat its entries.
  const distinct = new Map(ours.map((unit) => [JSON.stringify([unit.directory, unit.source, unit.argv]), unit]));
  return [...distinct.values()].map((unit) => ({
    ...unit,
    target: targetInPath(unit.output) ?? relative(unit.directory, unit.output),
  }));
}

export function buildOfUnits(units: Unit[]): Build {
  return {
    system: "database",
    units,
    steps: new Map(),
    buildFiles: [],
    links: () => Promise.resolve([]),
    scriptFor: () => "",
  };
}

function entriesOf(path: string): z.infer<typeof Entry>[] {
  const remedy = "Name a compile_commands.json, as CMake, Meson or `bear -- make` write it.";
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`Cannot read ${path} as UTF-8 JSON: ${messageOf(error)}. ${remedy}`);
  }
  const parsed = z.array(Entry).safeParse(json);
  if (parsed.success) return parsed.data;
  const [index, field] = parsed.error.issues[0]?.path ?? [];
  const where =
    index === undefined ? "it is no list" : `entry ${Number(index) + 1} has no valid ${String(field ?? "command")}`;
  throw new UsageError(`${path} is not a compilation database: ${where}. ${remedy}`);
}
