import type { StepName } from "./failure.ts";
import type { TrialRecord } from "./trial.ts";

export type ProgressEvent =
  /** Something to know before the result, such as the commands that were detected. */
  | { type: "note"; text: string }
  /** Where the job stands, such as "12 commits left, about 4 steps". Each replaces the last. */
  | { type: "status"; text: string }
  | { type: "step"; trial: number; label: string; step: StepName | "checkout" }
  | { type: "trial"; trial: TrialRecord };
