export type * from "@loadbearing/model";
export { InterruptedError, UsageError } from "@loadbearing/model";
export { check, type CheckJobOptions } from "./check.ts";
