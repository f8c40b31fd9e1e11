import { type CacheResult, count, type DoctorResult, type InitResult } from "@loadbearing/model";
import { type Block, type Cell, code, type Document } from "../document.ts";

export function viewInit({ file, text }: InitResult): Document {
  return {
    status: 0,
    headline: `Wrote ${file}`,
    blocks: [{ type: "code", text: text.trimEnd() }],
    notShown: [],
    nextSteps: [{ text: "Try it:", command: "loadbearing check" }],
    items: [],
  };
}

export function viewDoctor({ verdict, tools, checks, problems, cacheDir }: DoctorResult): Document {
  const toolRows = tools.map(({ name, version, needed }): Cell[] => [
    code(name),
    version ??
      (needed ? { text: "missing, and needed", tone: "bad" } : { text: "not found (optional)", tone: "quiet" }),
  ]);
  const blocks: Block[] = [{ type: "table", columns: ["tool", "version"], rows: toolRows }];
  for (const check of checks) {
    const commands = [check.configure, check.build, check.test].filter((command) => command !== undefined);
    blocks.push({ type: "code", title: `Check '${check.name}' (${check.origin})`, text: commands.join("\n") });
  }
  blocks.push({ type: "paragraph", text: `The cache is in ${cacheDir}` });
  if (problems.length > 0) blocks.push({ type: "list", title: "Problems", items: problems });
  const packages = new Set(
    tools.filter((tool) => tool.needed && tool.version === undefined).flatMap((tool) => tool.package ?? []),
  );
  return {
    status: verdict === "ready" ? 0 : 1,
    headline:
      verdict === "ready"
        ? "Ready: nothing that is needed here is missing."
        : `Not ready: ${count(problems.length, "problem")}.`,
    blocks,
    notShown: [],
    nextSteps:
      packages.size === 0
        ? []
        : [{ text: "On Debian or Ubuntu:", command: `sudo apt install ${[...packages].join(" ")}` }],
    items: [],
  };
}

export function viewCache(result: CacheResult): Document {
  const holds = `${count(result.trials, "trial")} and ${count(result.scratchTrees, "scratch tree")}`;
  return {
    status: 0,
    headline:
      result.freedBytes === undefined
        ? `The cache holds ${holds}: ${size(result.bytes)} of at most ${size(result.limitBytes)}.`
        : `Cleared ${size(result.freedBytes)} from the cache.`,
    blocks: [{ type: "paragraph", text: `It is in ${result.dir}` }],
    notShown: [],
    nextSteps: [],
    items: [],
  };
}

function size(bytes: number): string {
  const mebibytes = bytes / 2 ** 20;
  return mebibytes < 1024 ? `${mebibytes.toFixed(1)} MiB` : `${(mebibytes / 1024).toFixed(1)} GiB`;
}
