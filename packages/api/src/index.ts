export type * from "@loadbearing/model";
export { InterruptedError, UsageError } from "@loadbearing/model";
export { check, type CheckJobOptions } from "./check.ts";
export { doctor } from "./doctor.ts";
export { init, type InitOptions } from "./init.ts";
export * from "./symbols.ts";
