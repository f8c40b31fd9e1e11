import { failureKey, uniqueFailures } from "@loadbearing/diagnostics";
import type { Comparison, Failure, Fault, Tool, ToolDifference, TrialRecord } from "@loadbearing/model";

/** A tree with no tests to run, or one that its script skips, is an outcome that can be reproduced. */
const TREES_OWN_FAULTS: Fault[] = ["no-tests", "skipped"];

/** `recorded` are all the bundle's samples of one tree under one probe. Both sides are redacted. */
export function compareTrials(recorded: readonly TrialRecord[], replayed: TrialRecord): Omit<Comparison, "name"> {
  const statuses = recorded.map(({ outcome }) => outcome.status);
  const status = (["fail", "pass"] as const).find((one) => statuses.includes(one)) ?? "unusable";
  const sides = { recorded: status, replayed: replayed.outcome.status };
  const open = (reason: string): Omit<Comparison, "name"> => ({
    ...sides,
    verdict: "inconclusive",
    reason,
    missing: [],
    unexpected: [],
  });

  if (replayed.outcome.status === "unusable") {
    const { fault, reason } = replayed.outcome;
    const isSame = recorded.every(({ outcome }) => outcome.status === "unusable" && outcome.fault === fault);
    return isSame && TREES_OWN_FAULTS.includes(fault) ? compareOutcomes(sides, [], []) : open(reason);
  }
  if (status === "unusable") return open("The bundle's own trial judged nothing, so there is nothing to compare with.");
  const failures = uniqueFailures(recorded.flatMap(({ outcome }) => outcome.failures));
  const comparison = compareOutcomes(sides, failures, replayed.outcome.failures);
  const isLuck = comparison.verdict === "differs" && comparison.unexpected.length === 0 && varied(recorded);
  return isLuck ? open("It failed in only some of the bundle's runs, so its passing here may be luck.") : comparison;
}

/** Red counts only for the same reason, so the failures must agree as well as the status. */
export function compareOutcomes(
  sides: Pick<Comparison, "recorded" | "replayed">,
  recorded: readonly Failure[],
  replayed: readonly Failure[],
): Omit<Comparison, "name"> {
  const missing = without(recorded, replayed);
  const unexpected = without(replayed, recorded);
  const isSame = sides.recorded === sides.replayed && missing.length + unexpected.length === 0;
  return { verdict: isSame ? "reproduced" : "differs", ...sides, missing, unexpected };
}

export function compareTools(recorded: readonly Tool[], replayed: readonly Tool[]): ToolDifference[] {
  const versions = (tools: readonly Tool[], name: string): string | undefined =>
    [...new Set(tools.filter((tool) => tool.name === name).map((tool) => tool.version))].sort().join("; ") || undefined;
  return [...new Set([...recorded, ...replayed].map((tool) => tool.name))]
    .map((name) => ({ name, recorded: versions(recorded, name), replayed: versions(replayed, name) }))
    .filter((tool) => tool.recorded !== tool.replayed);
}

function without(failures: readonly Failure[], others: readonly Failure[]): Failure[] {
  const known = new Set(others.flatMap(identities));
  return failures.filter((failure) => !identities(failure).some((identity) => known.has(identity)));
}

/** Another compiler words an error in its own way, but blames the same name on the same line. */
function identities(failure: Failure): string[] {
  const { kind, file, line, message } = failure;
  const blamed = /['‘"`]([^'’"`]+)['’"`]/.exec(message)?.[1];
  const isPlaced = kind === "compile" && file !== undefined && line !== undefined && blamed !== undefined;
  return [failureKey(failure), ...(isPlaced ? [JSON.stringify([file, line, blamed])] : [])];
}

function varied(samples: readonly TrialRecord[]): boolean {
  const exits = samples.flatMap(({ steps }) =>
    steps.filter(({ name }) => name === "test").map((step) => step.exitCode),
  );
  return new Set(exits).size > 1 || new Set(samples.map(({ outcome }) => outcome.status)).size > 1;
}
