/** What a confirmed culprit may still owe to something other than its own change. */
import { pathOf } from "@loadbearing/workspace";
import type { Finding } from "./finding.ts";
import { BUILD_FILES, filesReadFor } from "./guide.ts";
import type { Hunt } from "./hunt.ts";
import type { Quarry } from "./quarry.ts";

type Found = Finding & { verdict: "found" };

const PROSE =
  /\.(md|rst|adoc|png|svg|jpg|pdf)$|(^|\/)(README|LICENSE|COPYING|AUTHORS|NEWS|CHANGE(S|LOG)|NOTES)(\.txt)?$|^(docs?|\.github)\//i;

/** A carried change that the culprit is the first to take is part of the difference, and may be what makes it. */
export async function unlessCarryIsToBlame(hunt: Hunt, found: Found): Promise<Finding> {
  const { id, parents, decisive } = found;
  const [own, parent] = [await hunt.overlay(id), await hunt.overlay(parents[0] ?? id)];
  const fresh = own.carried.filter((name) => !parent.carried.includes(name));
  if (fresh.length === 0) return found;
  const carriedPaths = await pathsBetween(hunt, (await hunt.timeline.revisionOf(id)).tree, own.revision.tree);
  const differing = await pathsBetween(hunt, parent.revision.tree, own.revision.tree);
  if (!differing.some((path) => carriedPaths.includes(path))) return found;

  const reason = `${hunt.name(id)} is the first commit that --carry ${fresh[0]} fits, so either may be the cause.`;
  const commits = await Promise.all(
    fresh.map(async (name) => (await hunt.lab.workspace.findCommit(name))?.commit ?? []),
  );
  if (commits.flat().length === 0) {
    hunt.notes.add(`Warning: ${reason}`);
    return found;
  }
  return {
    verdict: "ambiguous",
    candidates: [id, ...commits.flat()],
    blockers: [],
    reason: `${reason} Carry a patch with only the mend.`,
    decisive,
  };
}

export async function noteDoubts(hunt: Hunt, quarry: Quarry, { id, parents }: Found): Promise<void> {
  const name = hunt.name(id);
  const [own, parent] = [await hunt.overlay(id), await hunt.overlay(parents[0] ?? id)];
  const changed = await pathsBetween(hunt, parent.revision.tree, own.revision.tree);
  const read = filesReadFor(hunt, quarry);
  const isBuilt = (path: string): boolean =>
    BUILD_FILES.some((ending) => path.endsWith(ending)) ||
    (read.length === 0 ? !PROSE.test(path) : read.some((file) => `${file}/`.startsWith(`${path}/`)));
  if (!changed.some(isBuilt)) {
    const what = read.length === 0 ? "is built" : `${quarry.failure.unit} includes, and no build file`;
    const suspects = "a generator's input, the commit id or `git describe`, or a flaky test";
    hunt.notes.add(`Warning: ${name} changes nothing that ${what}. The failure may depend on ${suspects}.`);
  }

  const { test } = quarry.failure;
  const [lacking = id] = hunt.options.findFix ? [id] : parents;
  const cases = hunt.trialsAt(lacking).flatMap(({ runs }) => runs.flatMap((run) => run.cases));
  if (
    test !== undefined &&
    !quarry.settings.isAnyFailure &&
    cases.length > 0 &&
    !cases.some((one) => one.name === test)
  ) {
    const what = hunt.options.findFix ? "removes" : "adds";
    hunt.notes.add(
      `Warning: ${name} ${what} the failing case ${test} itself. To run it on every commit, name its files with --keep.`,
    );
  }
}

async function pathsBetween(hunt: Hunt, from: string, to: string): Promise<string[]> {
  return (await hunt.changes(from, to)).flatMap((change) => [
    pathOf(change),
    ...(change.before ? [change.before.path] : []),
  ]);
}
