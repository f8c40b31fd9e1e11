import type { BisectResult } from "./bisect.ts";
import type { CheckResult } from "./check.ts";
import type { ResultBase } from "./common.ts";
import type { ProveResult } from "./prove.ts";
import type { SymbolsPullResult } from "./symbols.ts";

export interface DemoResult extends ResultBase<"demo"> {
  /** `shown` if every job gave the example's known answer. */
  verdict: "shown" | "inconclusive";
  reason?: string;
  /** In the order in which they ran. The demo stops after one that gives another answer. */
  steps: DemoStep[];
  /** The example project's folder, where it was kept. */
  kept?: string;
  seconds: number;
}

export interface DemoStep {
  /** The question that the job answers. */
  title: string;
  /** What a user would type in the project's folder. */
  commandLine: string;
  result: ProveResult | CheckResult | SymbolsPullResult | BisectResult;
}
