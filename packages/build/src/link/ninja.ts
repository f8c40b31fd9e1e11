import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Runner } from "@loadbearing/exec";
import { UsageError } from "@loadbearing/model";
import * as z from "zod";
import { isCompilerOrLinker, type LinkCommand, productOf } from "./command.ts";
import { splitCommands } from "./words.ts";

const Edges = z.array(z.object({ command: z.string(), output: z.string() }));
const MesonTargets = z.array(z.object({ name: z.string(), filename: z.array(z.string()) }));

/** CMake names a rule after its target and configuration, as in `CXX_EXECUTABLE_LINKER__app_Release`. */
const CMAKE_RULE = /_LINKER__(.+)_[^_]*$/;

/** These two tools of ninja's only read: unlike `-t query`, they neither open its logs nor regenerate anything. */
export async function ninjaLinks(
  buildDir: string,
  runner: Runner,
  locate: (word: string) => string,
): Promise<LinkCommand[]> {
  const [database, targets] = await Promise.all([
    askNinja(["compdb", "-x"], buildDir, runner),
    askNinja(["targets", "all"], buildDir, runner),
  ]);
  const rules = new Map([...targets.matchAll(/^(.+): (\S+)$/gm)].map(([, output, rule = ""]) => [output, rule]));
  const mesonNames = mesonTargetNames(buildDir, locate);
  return Edges.parse(JSON.parse(database)).flatMap((edge) => {
    const rule = rules.get(edge.output) ?? "";
    if (/_COMPILER|^CUSTOM_COMMAND/.test(rule)) return [];
    const output = resolve(buildDir, locate(edge.output));
    const target = cmakeTargetName(rule) ?? mesonNames.get(output) ?? relative(buildDir, output);
    return splitCommands(edge.command, buildDir).flatMap((step): LinkCommand[] => {
      const [argv, cwd] = [step.argv.map(locate), locate(step.cwd)];
      const product = productOf({ argv, cwd });
      if (product?.output !== output) return [];
      if (product.kind !== "archive" && !/link/i.test(rule) && !isCompilerOrLinker(argv)) return [];
      return [{ ...product, target, argv, cwd, ...(step.expands && { unexpanded: step.text }) }];
    });
  });
}

export async function askNinja(tool: string[], buildDir: string, runner: Runner): Promise<string> {
  const run = await runner.run(["ninja", "-t", ...tool], { cwd: buildDir });
  if (run.exitCode === 0) return run.stdout;
  const next = run.exitCode === 127 ? "Install ninja" : "Configure the folder again";
  throw new UsageError(`ninja could not read ${buildDir}: ${run.stderr.trim()}. ${next}.`);
}

function cmakeTargetName(rule: string): string | undefined {
  return CMAKE_RULE.exec(rule)?.[1]?.replace(/\.([0-9a-f]{2})/g, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
}

export function mesonTargetNames(buildDir: string, locate: (word: string) => string): Map<string, string> {
  const file = join(buildDir, "meson-info", "intro-targets.json");
  const targets = existsSync(file) ? MesonTargets.parse(JSON.parse(readFileSync(file, "utf8"))) : [];
  return new Map(targets.flatMap(({ name, filename }) => filename.map((path) => [locate(path), name] as const)));
}
