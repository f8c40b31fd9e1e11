export type * from "./check.ts";
export * from "./errors.ts";
export type * from "./failure.ts";
export type * from "./options.ts";
export type * from "./progress.ts";
export type * from "./results/index.ts";
export type * from "./trial.ts";
export * from "./version.ts";
export * from "./words.ts";
