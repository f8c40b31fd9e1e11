import type { CaseCounts, CaseStatus, ProveCase, Trial } from "@loadbearing/model";
import type { Part } from "@loadbearing/patch";

type Sightings = Map<string, ("pass" | "fail" | "skip")[]>;

/** Each test case of one check, without and with the change. */
export function compareCases(before: Trial, after: Trial, kept: readonly Part[]): ProveCase[] {
  const [old, now] = [sightings(before), sightings(after)];
  const [added, removed] = [
    kept.flatMap((part) => part.added).join("\n"),
    kept.flatMap((part) => part.removed).join("\n"),
  ];
  return [...new Set([...now.keys(), ...old.keys()])].map((name) => {
    const [without, withChange] = [sideOf(name, old, before), sideOf(name, now, after)];
    return {
      name,
      without: without.status,
      with: withChange.status,
      counts: { without: without.counts, with: withChange.counts },
      new: mentions(added, name) && !mentions(removed, name),
    };
  });
}

/** A case's status in each run that names it. Where a run names it twice, a failure counts for more. */
function sightings(trial: Trial): Sightings {
  const found: Sightings = new Map();
  for (const { cases } of trial.runs) {
    const worstLast = ["skip", "pass", "fail"].flatMap((status) => cases.filter((one) => one.status === status));
    const statuses = new Map(worstLast.map(({ name, status }) => [name, status]));
    for (const name of new Set(cases.map((one) => one.name))) {
      found.set(name, [...(found.get(name) ?? []), statuses.get(name) ?? "skip"]);
    }
  }
  return found;
}

function sideOf(name: string, seen: Sightings, { runs, outcome }: Trial): { status: CaseStatus; counts: CaseCounts } {
  const statuses = seen.get(name) ?? [];
  const failed = statuses.filter((status) => status === "fail").length;
  // A quiet runner names only the cases that fail, so a run of it that names no passing case and ends well passed them all.
  const unnamed =
    outcome.status === "unusable" ? [] : runs.filter((run) => run.cases.length + run.failures.length === 0);
  const passed = statuses.filter((status) => status === "pass").length + unnamed.length;
  const counts = { runs: passed + failed, failed };
  if (failed > 0) return { status: passed > 0 ? "flaky" : "fail", counts };
  return { status: passed > 0 ? "pass" : statuses.length > 0 ? "skip" : "absent", counts };
}

/** Runners put a file or a suite before a case's own name, and its parameters after it. */
function mentions(text: string, name: string): boolean {
  const own =
    name
      .replace(/ \([\w.]+\)$|\[.*\]$/, "")
      .split(/::| > | › |\.(?=[A-Za-z_])/)
      .at(-1) ?? "";
  const isWordAt = (position: number): boolean => /\w/.test(text[position] ?? "");
  for (let at = text.indexOf(own); own !== "" && at >= 0; at = text.indexOf(own, at + 1)) {
    if (!isWordAt(at - 1) && !isWordAt(at + own.length)) return true;
  }
  return false;
}
