import type * as Api from "@loadbearing/api";
import type { PlannedJob } from "@loadbearing/model";

const FUNCTIONS = {
  prove: "prove",
  check: "check",
  bisect: "bisect",
  isolate: "isolate",
  flags: "flags",
  "gates macro": "gatesMacro",
  "gates defines": "gatesDefines",
  "gates uses": "gatesUses",
} satisfies Record<PlannedJob, keyof typeof Api>;

/** The library as `--plan` sees it: each job takes the same options, and gives its plan in place of its result. */
export function planning(api: typeof Api): typeof Api {
  const jobs = Object.keys(FUNCTIONS) as PlannedJob[];
  return { ...api, ...Object.fromEntries(jobs.map((job) => [FUNCTIONS[job], api.plan.bind(undefined, job)])) };
}
