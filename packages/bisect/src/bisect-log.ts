import type { Finding } from "./finding.ts";
import type { Hunt } from "./hunt.ts";
import type { Quarry } from "./quarry.ts";
import { marksIn, readAll } from "./readings.ts";
import { ancestors, descendants, parentsOf, tipOf } from "./search/graph.ts";
import { type Mark, marked } from "./search/standing.ts";
import { quoteFailures } from "./wording.ts";

/**
 * The answers for one failure, as `git bisect replay` reads them. git holds one search at a time, keeps only the last
 * bad commit, and stops to ask about any good one that is not its ancestor. So only the answers that bound the
 * finding are written, from the outside in.
 */
export async function bisectLog(hunt: Hunt, quarry: Quarry | undefined, finding: Finding | undefined): Promise<string> {
  const { findFix, firstParent, flaky } = hunt.options;
  const terms: Record<Mark, string> = {
    old: findFix ? "broken" : "good",
    new: findFix ? "fixed" : "bad",
    skip: "skip",
  };
  const flags = [
    ...(findFix ? ["--term-old=broken", "--term-new=fixed"] : []),
    ...(firstParent ? ["--first-parent"] : []),
  ];
  // git ignores an argument here that is not in quotes.
  const start = ["git bisect start", ...flags.map((flag) => `'${flag}'`)].join(" ");
  if (quarry === undefined) return `${start}\n`;

  const { graph, idOf, nodeOf } = hunt.widest;
  const marks = flaky ? new Map<number, Mark>() : marksIn(hunt.widest, await readAll(hunt, quarry), findFix);
  const bound =
    finding?.verdict === "found"
      ? finding.id
      : finding?.verdict === "ambiguous"
        ? finding.candidates.at(-1)
        : undefined;
  const anchor = nodeOf(bound ?? "") ?? tipOf(graph);
  if (flaky && finding?.verdict === "found") for (const parent of parentsOf(graph, anchor)) marks.set(parent, "old");
  marks.set(anchor, "new");
  const [below, above] = [ancestors(graph, [anchor]), descendants(graph, [anchor])];
  const entries = (mark: Mark, side: Uint8Array): string[] =>
    marked(marks, mark)
      .filter((node) => side[node])
      .map((node) => `git bisect ${terms[mark]} ${idOf(node)}`);
  const lines = [
    `# the search for ${quoteFailures([quarry.failure])}`,
    start,
    ...entries("new", above).reverse(),
    ...entries("old", below),
    ...entries("skip", below),
  ];
  return `${lines.join("\n")}\n`;
}
