import { passedUnnamed } from "@loadbearing/diagnostics";
import type { CaseCounts, CaseStatus, ProveCase, TestRun, Trial } from "@loadbearing/model";

type Sightings = Map<string, ("pass" | "fail" | "skip")[]>;

/** Each test case of one check, without and with the change. */
export function compareCases(before: Trial, after: Trial): Omit<ProveCase, "new">[] {
  const [old, now] = [sightings(before), sightings(after)];
  return [...new Set([...now.keys(), ...old.keys()])].map((name) => {
    const [without, withChange] = [sideOf(name, old, before), sideOf(name, now, after)];
    return {
      name,
      without: without.status,
      with: withChange.status,
      counts: { without: without.counts, with: withChange.counts },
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
  const isSilentOnIt = (run: TestRun): boolean => !run.cases.some((one) => one.name === name);
  const unnamed = outcome.status === "unusable" ? [] : runs.filter((run) => passedUnnamed(run) && isSilentOnIt(run));
  const passed = statuses.filter((status) => status === "pass").length + unnamed.length;
  const counts = { runs: passed + failed, failed };
  if (failed > 0) return { status: passed > 0 ? "flaky" : "fail", counts };
  return { status: passed > 0 ? "pass" : statuses.length > 0 ? "skip" : "absent", counts };
}
