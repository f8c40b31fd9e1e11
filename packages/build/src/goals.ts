import { basename, resolve } from "node:path";
import type { Build } from "./graph.ts";
import { programIndex } from "./link/command.ts";
import { splitCommands } from "./link/words.ts";

const BUILD_TOOL = /(?:^|&&|[;\n])\s*(?:\w+=\S*\s+)*(?:\S*\/)?(?:g?make|ninja|cmake\s+--build|meson\s+compile)(?=\s|$)/;

/** What a build command does before it starts its build tool, such as `cmake -B build` or `./configure`. */
export function setupWithin(buildCommand: string): string | undefined {
  const setup = buildCommand.slice(0, BUILD_TOOL.exec(buildCommand)?.index ?? 0).trim();
  return setup === "" ? undefined : setup;
}

/** The targets that a build command asks for, or `undefined` where it cannot be told, as for a script. */
export function goalsOf(buildCommand: string): string[] | undefined {
  const start = BUILD_TOOL.exec(buildCommand)?.index;
  if (start === undefined) return undefined;
  const each = splitCommands(buildCommand.slice(start), "/").map(({ argv }) => goalsIn(argv.slice(programIndex(argv))));
  return each.every((goals) => goals !== undefined) ? each.flat() : undefined;
}

function goalsIn([program = "", ...words]: readonly string[]): string[] | undefined {
  const tool = basename(program);
  let goals: string[];
  if (tool === "cmake" && words[0] === "--build" && !words.some((word) => word.startsWith("--preset"))) {
    const [own = "", native = ""] = `${words.join("\0")}\0`.split("\0--\0");
    const named = [...own.matchAll(/\0(?:--target|-t)[\0=]((?:[^-\0][^\0]*\0?)+)/g)];
    goals = [...named.flatMap(([, names = ""]) => names.split("\0")), ...positional(native.split("\0"))];
  } else if (/^(g?make|ninja)$/.test(tool)) goals = positional(words);
  else if (tool === "meson" && words[0] === "compile") goals = positional(words.slice(1));
  else return undefined;
  goals = goals.filter((goal) => goal !== "");
  return goals.length === 0 ? ["all"] : goals;
}

function positional(words: readonly string[]): string[] {
  return words.filter((word, at) => !/^(-|\d+$|\$\(|`|\w+=)/.test(word) && !/^-[Cfd]$/.test(words[at - 1] ?? ""));
}

/** Sets aside the units that the build command would not compile. If a goal is unknown, none is. */
export function narrowToGoals(build: Build, buildDir: string, buildCommand: string): Build {
  const starts = goalsOf(buildCommand)?.map((goal) => resolve(buildDir, goal));
  if (starts === undefined || !starts.every((path) => build.steps.has(path))) return build;
  const wanted = new Set(starts);
  const needs = new Map(build.units.map((unit) => [unit.output, unit.needs]));
  for (const path of wanted) {
    for (const input of needs.get(path) ?? build.steps.get(path)?.inputs ?? []) wanted.add(input);
  }
  const units = build.units.filter(({ output }) => wanted.has(output));
  if (units.length === 0) return build;
  const steps = new Map([...build.steps].filter(([path]) => wanted.has(path)));
  return { ...build, units, steps, otherUnits: build.units.filter(({ output }) => !wanted.has(output)) };
}
