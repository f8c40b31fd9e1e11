import type { CheckResult } from "./check.ts";

export type * from "./check.ts";
export type * from "./common.ts";

/** What any job returns. `command` tells them apart. */
export type Result = CheckResult;
