import { type ApplyPart, type ApplyResult, type ApplyStatus, count } from "@loadbearing/model";
import { type Block, code, type Document, type Tone } from "../document.ts";

const TONES: Record<ApplyStatus, Tone> = {
  applied: "good",
  "already-applied": "quiet",
  conflict: "bad",
  ambiguous: "unsure",
  incomplete: "bad",
};

/** `--json` has them all. */
const MOST_MISMATCHES = 5;
const MOST_ROWS = 14;
const COLUMN = 40;
const HOW_TO_KEEP = "--patch-out FILE writes a clean patch for `git apply`, and --out DIR the patched tree.";

export function viewApply(result: ApplyResult): Document {
  const { parts, repairs, out, patchOut } = result;
  const inSeveral = parts.some((part) => part.patch !== undefined);
  const columns = ["part", ...(inSeveral ? ["patch"] : []), "status", "how"];
  const rows = parts.map((part) => [
    code(nameOf(part)),
    ...(inSeveral ? [part.patch ?? ""] : []),
    { text: part.status, tone: TONES[part.status] },
    howPlaced(part),
  ]);
  const width = parts.some(howPlaced) ? columns.length : columns.length - 1;
  const reasons = parts.flatMap((part) => (part.reason === undefined ? [] : `${nameOf(part)}: ${part.reason}.`));
  const written = [...(out ? [`The tree is in ${out}`] : []), ...(patchOut ? [`The clean patch is ${patchOut}`] : [])];
  const isUnsaved = result.verdict === "applied" && written.length === 0;
  const blocks: Block[] = [
    { type: "table", columns: columns.slice(0, width), rows: rows.map((row) => row.slice(0, width)) },
    { type: "list", title: "Why", items: reasons },
    ...parts
      .filter((part) => part.mismatch)
      .slice(0, MOST_MISMATCHES)
      .map(sideBySide),
    { type: "list", title: "Repairs", items: repairs },
    { type: "list", title: "Written", items: written },
  ];
  return {
    status: parts.some(hasFailed) ? 1 : 0,
    headline: headline(result),
    blocks: blocks.filter((block) => block.type !== "list" || block.items.length > 0),
    notShown: [],
    nextSteps: [...result.advice, ...(isUnsaved ? [HOW_TO_KEEP] : [])].map((text) => ({ text })),
    items: parts.map((part) => ({
      name: nameOf(part),
      verdict: part.status,
      failed: hasFailed(part),
      detail: part.reason,
    })),
  };
}

function hasFailed({ status }: ApplyPart): boolean {
  return status !== "applied" && status !== "already-applied";
}

function nameOf({ file, line }: ApplyPart): string {
  return line === 0 ? file : `${file}:${line}`;
}

function headline({ verdict, description, base, parts }: ApplyResult): string {
  const failed = parts.filter(hasFailed);
  if (verdict === "applied") return `Applied: all of ${description} fits ${base}. Your checkout is unchanged.`;
  if (verdict === "already-applied") return `Already applied: ${base} has all of ${description}.`;
  const word = verdict === "partial" ? "Partial" : "Rejected";
  const rest = verdict === "rejected" && failed.length < parts.length ? ", which already has the rest" : "";
  const share = `${failed.length} of ${count(parts.length, "part")}`;
  return failed.every((part) => part.status === "incomplete")
    ? `${word}: lines were left out of ${share} of ${description}.`
    : `${word}: ${share} of ${description} did not apply to ${base}${rest}.`;
}

function howPlaced({ offset, fuzz, merged, fitsWith }: ApplyPart): string {
  return [
    offset && `offset ${offset > 0 ? "+" : ""}${offset}`,
    fuzz && `fuzz ${fuzz}`,
    merged && "three-way merge",
    fitsWith && `would fit with ${fitsWith}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function sideBySide(part: ApplyPart): Block {
  const { expected = [], found = [], line = 1 } = part.mismatch ?? {};
  // A long hunk is shown from just above the first line that differs.
  const start = Math.max(0, expected.findIndex((text, row) => text !== found[row]) - 3);
  const rows = expected.slice(start, start + MOST_ROWS).map((text, position) => {
    const other = found[start + position];
    const number = `${line + start + position} ${text === other ? " " : "!"}`;
    return [number, ...clip(visible(text), other === undefined ? "(end of file)" : visible(other))];
  });
  const table = [["line  ", "expected", "found"], ...rows];
  const [numbers = 0, left = 0] = [0, 1].map((column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  const lines = table.map(
    ([number = "", wanted = "", there]) => `${number.padStart(numbers)} ${wanted.padEnd(left)} | ${there}`,
  );
  return { type: "code", title: `${nameOf(part)}, at the place most like it`, text: lines.join("\n") };
}

/** Tabs and trailing spaces are often the whole difference. */
function visible(text: string): string {
  return text.replaceAll("\t", "→   ").replace(/(?<! ) +$/, (spaces) => "·".repeat(spaces.length));
}

/** Cuts two lines to a column's width, keeping their first difference in view. */
function clip(a: string, b: string): string[] {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const from = a === b || shared < COLUMN - 8 ? 0 : shared - COLUMN / 2;
  return [a, b].map((text) => {
    const rest = from === 0 ? text : `…${text.slice(from)}`;
    return rest.length > COLUMN ? `${rest.slice(0, COLUMN - 1)}…` : rest;
  });
}
