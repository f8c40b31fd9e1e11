import { count, type Refusal, type ReuseSummary } from "@loadbearing/model";

const WHY: Record<Refusal, string> = {
  content: "read files that differ",
  stale: "out of date there",
  command: "built there with another command",
  compiler: "built there by another compiler",
  "not-built": "not built there",
  bound: "tied to that folder",
};

export function describeReuse({ folder, reused, compiled, reasons, problem }: ReuseSummary): string {
  const why = Object.entries(WHY).flatMap(([reason, words]) => {
    const amount = reasons[reason as Refusal];
    return amount === undefined ? [] : `${amount} ${words}`;
  });
  const counts = `${count(reused, "object")} reused from ${folder}, and ${compiled} compiled`;
  if (problem !== undefined) return `No object was reused from ${folder}: ${problem}`;
  if (reused + compiled === 0) return `No build in this run asked for an object from ${folder}.`;
  return `${counts}${why.length === 0 ? "" : ` (${why.join(", ")})`}.`;
}
