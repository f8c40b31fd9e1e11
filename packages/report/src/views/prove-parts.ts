import { failureKey } from "@loadbearing/diagnostics";
import { count, list, type PartVerdict, type ProvePart, type ProveResult } from "@loadbearing/model";
import { type Block, type Cell, code, type Tone } from "../document.ts";

const TONES: Record<PartVerdict, Tone> = {
  "load-bearing": "good",
  redundant: "unsure",
  "not-needed": "quiet",
  kept: "quiet",
  inconclusive: "unsure",
};

/** Above this many, the parts that have nothing of their own to say are counted by file. */
const MOST_QUIET_ROWS = 20;

/** Above this many, the kept parts are summed up below the table. */
const MOST_KEPT_ROWS = 4;

export function nameOf({ file, line }: Pick<ProvePart, "file" | "line">): string {
  return line === 0 ? file : `${file}:${line}`;
}

export function summaryOfParts({ parts, settings }: ProveResult): string {
  const judged = parts.filter((part) => part.verdict !== "kept");
  const unit = settings.by === "hunk" || settings.by === "file" ? settings.by : "part";
  const tally = (["load-bearing", "redundant", "not-needed", "inconclusive"] as const)
    .map((verdict) => ({ verdict, amount: judged.filter((part) => part.verdict === verdict).length }))
    .filter(({ amount }) => amount > 0);
  const [only] = tally;
  if (only !== undefined && tally.length === 1) {
    if (settings.by === "change") return `As a whole it is ${only.verdict}.`;
    const subject =
      ["", `Its one ${unit} is`, `Both ${unit}s are`][judged.length] ?? `All ${judged.length} ${unit}s are`;
    return `${subject} ${only.verdict}.`;
  }
  return `Of ${count(judged.length, unit)}: ${tally.map(({ verdict, amount }) => `${amount} ${verdict}`).join(", ")}.`;
}

export function detailOf(part: ProvePart, result: ProveResult): string | undefined {
  const [first, ...more] = part.failures;
  if (part.verdict === "kept") return `on both sides${part.reason === undefined ? "" : `: ${part.reason}`}`;
  if (part.verdict === "redundant") return `${list(standInsFor(part, result).map(nameOf))} can stand in for it`;
  if (part.verdict !== "load-bearing" || first === undefined) return part.reason;
  const others = more.length === 0 ? "" : ` (and ${more.length} more)`;
  const which = part.bringsBack === "original" ? "the original failure" : "another failure";
  return `without it, ${which}: ${first.test ?? first.symbol ?? first.message}${others}`;
}

function standInsFor(part: ProvePart, { parts, minimalSubsets }: ProveResult): ProvePart[] {
  const position = parts.indexOf(part);
  const own = minimalSubsets.find((subset) => subset.includes(position)) ?? [];
  const extras = minimalSubsets
    .filter((subset) => !subset.includes(position))
    .map((subset) => subset.filter((other) => !own.includes(other)));
  const [fewest = []] = extras.sort((a, b) => a.length - b.length);
  return fewest.flatMap((other) => parts[other] ?? []);
}

export function partBlocks(result: ProveResult): Block[] {
  const { parts, checks } = result;
  const kept = parts.filter((part) => part.verdict === "kept");
  if (result.verdict !== "proven" && result.minimalSubsets.every((subset) => subset.length === 0))
    return keptBlocks(kept);
  const apart = kept.length > MOST_KEPT_ROWS ? kept : [];
  const names = checks.length > 1 ? checks.map((check) => check.name) : [];
  const rows = groupsOf(parts.filter((part) => !apart.includes(part))).flatMap((group): Cell[][] => {
    const [part] = group;
    if (part === undefined) return [];
    return [
      [
        code(group.length === 1 ? nameOf(part) : `${part.file} (${group.length} parts)`),
        { text: part.verdict, tone: TONES[part.verdict] },
        ...names.map((name) => needOf(part, name)),
        detailOf(part, result) ?? "",
      ],
    ];
  });
  return [{ type: "table", columns: ["part", "verdict", ...names, "why"], rows }, ...keptBlocks(apart)];
}

function keptBlocks(kept: readonly ProvePart[]): Block[] {
  if (kept.length === 0) return [];
  // Many are counted by their top folder.
  const placeOf = (part: ProvePart): string =>
    (kept.length > MOST_KEPT_ROWS && /^.*?\//.exec(part.file)?.[0]) || nameOf(part);
  const items = [...new Set(kept.map(placeOf))].map((place) => {
    const own = kept.filter((part) => placeOf(part) === place);
    return code(own.length === 1 ? own.map(nameOf).join() : `${place} (${own.length} parts)`);
  });
  return [{ type: "list", title: "Kept on both sides", items }];
}

function groupsOf(parts: readonly ProvePart[]): ProvePart[][] {
  const isQuiet = ({ verdict }: ProvePart): boolean => verdict !== "load-bearing" && verdict !== "redundant";
  const folds = parts.filter(isQuiet).length > MOST_QUIET_ROWS;
  const groups = new Map<unknown, ProvePart[]>();
  for (const part of parts) {
    const key = folds && isQuiet(part) ? JSON.stringify([part.file, part.verdict, part.reason]) : part;
    groups.set(key, [...(groups.get(key) ?? []), part]);
  }
  return [...groups.values()];
}

function needOf({ verdict, checks }: ProvePart, name: string): Cell {
  const status = checks.find((check) => check.name === name)?.without;
  if (verdict === "not-needed" || status === "pass") return { text: "not needed", tone: "quiet" };
  return verdict === "load-bearing" && status === "fail" ? { text: "needed", tone: "good" } : "";
}

/** What a load-bearing part prevents, where the check without the whole change did not show it. */
export function preventedBlocks({ parts, without }: ProveResult): Block[] {
  const shown = new Set(without.failures.map((failure) => failureKey(failure)));
  return parts.flatMap((part): Block[] => {
    const failures = part.failures.filter((failure) => !shown.has(failureKey(failure)));
    if (part.verdict !== "load-bearing" || failures.length === 0) return [];
    return [{ type: "failures", title: `With all of the change but ${nameOf(part)}`, failures }];
  });
}
