import { failureKey } from "@loadbearing/diagnostics";
import type { CaseCounts, Failure, Trial } from "@loadbearing/model";

const SIGNIFICANCE = 0.05;

/** In how many runs of the test step a failure shows. One of an earlier step shows in its only run. */
export function countsOf(failure: Failure, trial: Trial): CaseCounts {
  const key = failureKey(failure);
  const shows = ({ failures }: { failures: readonly Failure[] }): boolean =>
    failures.some((one) => failureKey(one) === key);
  const runs = trial.runs.length === 0 ? [trial.outcome] : trial.runs;
  return { runs: runs.length, failed: runs.filter(shows).length };
}

export function isIntermittent({ runs, failed }: CaseCounts): boolean {
  return failed > 0 && failed < runs;
}

/**
 * Whether `worse` fails more often than `better` by more than chance explains: Fisher's exact test, one-sided.
 * The more failures are `compared`, the likelier one stands out by luck, so the bar rises with them.
 */
export function beyondChance(worse: CaseCounts, better: CaseCounts, compared = 1): boolean {
  const [runs, failed] = [worse.runs + better.runs, worse.failed + better.failed];
  let chance = 0;
  for (let share = worse.failed; share <= Math.min(worse.runs, failed); share++) {
    chance += Math.exp(logChoose(worse.runs, share) + logChoose(better.runs, failed - share) - logChoose(runs, failed));
  }
  return chance <= SIGNIFICANCE / compared;
}

function logChoose(total: number, chosen: number): number {
  let sum = 0;
  for (let step = 1; step <= chosen; step++) sum += Math.log((total - chosen + step) / step);
  return sum;
}
