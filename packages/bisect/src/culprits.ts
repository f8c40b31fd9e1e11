import { type Culprit, groupBy } from "@loadbearing/model";
import { History } from "@loadbearing/workspace";
import type { Finding } from "./finding.ts";
import type { Hunt } from "./hunt.ts";
import type { Quarry } from "./quarry.ts";
import { commitOf } from "./timeline.ts";

/** The failures that one commit explains. */
export interface Blame {
  found: Finding & { verdict: "found" };
  quarries: Quarry[];
}

/** Oldest first. */
export function blamesOf(hunt: Hunt, findings: ReadonlyMap<Quarry, Finding>): Blame[] {
  const all = [...findings].flatMap(([quarry, found]) => (found.verdict === "found" ? [{ quarry, found }] : []));
  const blames = [...groupBy(all, ({ found }) => found.id).values()].flatMap((group) => {
    const [leastSure] = group.toSorted((a, b) => (a.found.confidence ?? 1) - (b.found.confidence ?? 1));
    return leastSure === undefined ? [] : [{ found: leastSure.found, quarries: group.map(({ quarry }) => quarry) }];
  });
  const position = ({ found }: Blame): number => hunt.widest.nodeOf(found.id) ?? 0;
  return blames.sort((a, b) => position(a) - position(b));
}

export async function describeCulprit(hunt: Hunt, { found, quarries }: Blame): Promise<Culprit> {
  const { id, parents, confidence, failureRate } = found;
  const commit = commitOf(hunt.timeline, id);
  const subject = commit === null ? id : ((await hunt.lab.workspace.readCommit(commit))?.subject ?? "");
  const failures = quarries.map(({ failure }) => failure);
  const sureness = hunt.options.flaky ? { confidence: confidence ?? 1, failureRate: failureRate ?? 1 } : {};
  return { commit, subject, ...(await releasesAround(hunt, id, parents)), parents, failures, ...sureness };
}

async function releasesAround(
  hunt: Hunt,
  id: string,
  parents: string[],
): Promise<Pick<Culprit, "release" | "previousRelease">> {
  const { scope, releases } = hunt.timeline;
  const nameOf = (other: string | undefined): string | null => releases.get(other ?? "") ?? null;
  if (scope !== "commits") return { release: nameOf(id), previousRelease: nameOf(parents[0]) };
  const history = new History(hunt.lab.workspace);
  const having = await history.taggedAfter(id, releases);
  // A tag on the searched line is the one that the user means, though one on another branch may be older.
  const first = having.find((other) => hunt.widest.nodeOf(other) !== undefined) ?? having[0];
  // A maintenance release that was merged later may have the same change as a backport, so this looks along
  // the line that leads to the first release, then along the culprit's own, and only then at its other ancestors.
  const mainLine = { tip: first ?? hunt.widest.ids.at(-1) ?? id, without: id, firstParent: true };
  const earlier = await Promise.all(
    [mainLine, { tip: id, firstParent: true }, { tip: id }].map((range) => history.taggedIn(range, releases)),
  );
  const previous = earlier.flat().find((other) => !having.includes(other));
  return { release: nameOf(first), previousRelease: nameOf(previous) };
}
