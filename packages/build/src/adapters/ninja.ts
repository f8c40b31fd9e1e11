import { availableParallelism } from "node:os";
import { relative, resolve } from "node:path";
import { quoteAll, type Runner } from "@loadbearing/exec";
import type { PathMapping } from "@loadbearing/model";
import * as z from "zod";
import type { Build, Step } from "../graph.ts";
import { listLinkCommands } from "../link/find.ts";
import { askNinja, mesonTargetNames } from "../link/ninja.ts";
import { mapPaths } from "../link/path-map.ts";
import { expandResponseFiles, splitCommands } from "../link/words.ts";
import { PRECOMPILED } from "../units/precompiled.ts";
import { SOURCE_FILE, targetInPath, type Unit, unitsOf } from "../units/unit.ts";

const Entries = z.array(z.object({ command: z.string(), file: z.string(), output: z.string() }));

const C_FAMILY_RULE = /^(C|CXX|CUDA|HIP|OBJC|OBJCXX|ASM|cpp|objcpp)_(COMPILER|PCH)/i;
/** Targets such as `install` and `test`, which every folder has and no build runs. */
const HOUSEKEEPING = /\.util$|(^|\/)meson-internal__|^(clean|help|reconfigure)$/;
const QUERIES_AT_ONCE = 1000;

interface Edge {
  /** Its output, as ninja spells it. */
  name: string;
  rule: string;
  command: string;
  units: Unit[];
}

/** It changes nothing in the folder. The units' `needs` are not filled in. */
export async function ninjaUnits(buildDir: string, runner: Runner, pathMap: readonly PathMapping[]): Promise<Unit[]> {
  return (await edgesOf(buildDir, runner, pathMap)).flatMap(({ units }) => units);
}

async function edgesOf(buildDir: string, runner: Runner, pathMap: readonly PathMapping[]): Promise<Edge[]> {
  const locate = (word: string): string => mapPaths(word, pathMap);
  const [database, targets] = await Promise.all([
    askNinja(["compdb", "-x"], buildDir, runner),
    askNinja(["targets", "all"], buildDir, runner),
  ]);
  const entries = new Map(Entries.parse(JSON.parse(database)).map((entry) => [entry.output, entry]));
  const mesonNames = mesonTargetNames(buildDir, locate);
  return [...targets.matchAll(/^(.+): (\S+)$/gm)].map(([, name = "", rule = ""]) => {
    const { command = "", file = "" } = entries.get(name) ?? {};
    const compiles = C_FAMILY_RULE.test(rule) || (SOURCE_FILE.test(file) && !rule.startsWith("CUSTOM_COMMAND"));
    const target = mesonNames.get(resolve(buildDir, name).replace(/\.p\/[^/]*$/, "")) ?? targetInPath(name) ?? name;
    const units = (compiles ? splitCommands(command, buildDir) : []).flatMap(({ argv, cwd }) =>
      unitsOf(expandResponseFiles(argv, locate(cwd), locate).map(locate), locate(cwd), resolve(buildDir, locate(file))),
    );
    return { name, rule, command, units: units.map((unit) => ({ ...unit, target })) };
  });
}

/** CMake's Ninja generator, Meson, or any other writer of `build.ninja`. */
export async function readNinja(buildDir: string, runner: Runner): Promise<Build> {
  const edges = await edgesOf(buildDir, runner, []);
  const inputs = await inputsOf(
    edges.map(({ name }) => name),
    buildDir,
    runner,
  );
  const steps = new Map<string, Step>();
  const names = new Map<string, string>();
  const units: Unit[] = [];
  for (const { name, rule, command, units: compiled } of edges) {
    const output = resolve(buildDir, name);
    if (steps.has(output) || /^(REGENERATE_BUILD|RERUN_CMAKE|VERIFY_GLOBS)$/.test(rule)) continue;
    const needs = inputs.get(name) ?? [];
    units.push(...compiled.map((unit) => ({ ...unit, needs })));
    const isAlias = rule === "phony" || HOUSEKEEPING.test(name) || PRECOMPILED.test(name);
    const kind = isAlias ? "alias" : compiled.length > 0 ? "compile" : /link/i.test(rule) ? "link" : "other";
    steps.set(output, { kind, output, inputs: needs, command, directory: buildDir });
    names.set(output, name);
  }
  return {
    system: "ninja",
    units,
    steps,
    buildFiles: inputs.get("build.ninja") ?? [],
    links: async () => (await listLinkCommands(buildDir, { runner })) ?? [],
    scriptFor: (wanted) => {
      const goals = wanted.map(({ output }) => names.get(output) ?? relative(buildDir, output));
      return quoteAll(["ninja", "-C", buildDir, "-k0", `-j${availableParallelism()}`, ...goals]);
    },
  };
}

/** Explicit, implicit and order-only inputs alike. */
async function inputsOf(outputs: readonly string[], buildDir: string, runner: Runner): Promise<Map<string, string[]>> {
  const inputs = new Map<string, string[]>();
  for (let at = 0; at < outputs.length; at += QUERIES_AT_ONCE) {
    const answer = await askNinja(["query", ...outputs.slice(at, at + QUERIES_AT_ONCE)], buildDir, runner);
    for (const [, output = "", rows = ""] of answer.matchAll(/^(.+):\n {2}input: .*\n((?: {4}.*\n)*)/gm)) {
      const paths = [...rows.matchAll(/^ {4}(?:\|+ )?(.+)/gm)].map(([, path = ""]) => resolve(buildDir, path));
      inputs.set(output, paths);
    }
  }
  return inputs;
}
