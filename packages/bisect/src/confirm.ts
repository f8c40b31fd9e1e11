import pLimit from "p-limit";
import type { Hunt } from "./hunt.ts";
import type { Quarry } from "./quarry.ts";
import type { Reading, Readings } from "./readings.ts";
import { unitsToCompile } from "./sharing.ts";
import type { Span } from "./timeline.ts";

/** How many runs must agree on a failure that shows at run time. */
const RUNS = { usual: 2, afterDisagreement: 4 };

/**
 * Runs what is still needed before a verdict may rest on these points: a clean build of each, and, as one run cannot
 * show that a test is flaky, a second. Says whether anything was needed.
 */
export async function confirm(
  hunt: Hunt,
  quarry: Quarry,
  span: Span,
  ids: readonly string[],
  readings: Readings,
): Promise<boolean> {
  const lacking = [...new Set(ids)].filter((id) => runsLacking(hunt, quarry, readings.byId.get(id)) > 0);
  await pLimit(hunt.lab.jobs).map(lacking, async (id) => {
    const reading = readings.byId.get(id);
    await hunt.probe({
      id,
      purpose: "confirm",
      check: quarry.settings.check,
      basis: reading !== undefined && hunt.isSound(reading.trial) ? "warm" : hunt.lab.confirm,
      units: await unitsToCompile(hunt, quarry, span, id, "all"),
      runs: runsLacking(hunt, quarry, reading),
    });
  });
  return lacking.length > 0;
}

function runsLacking(hunt: Hunt, quarry: Quarry, reading: Reading | undefined): number {
  const mayVary = quarry.isAtRunTime && reading?.presence !== "not-reached";
  const wanted = !mayVary ? 1 : quarry.isSuspect ? RUNS.afterDisagreement : RUNS.usual;
  if (reading === undefined) return wanted;
  return Math.max(wanted - reading.runs, hunt.isSound(reading.trial) ? 0 : 1);
}
