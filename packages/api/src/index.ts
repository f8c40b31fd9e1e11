export type * from "@loadbearing/model";
export { InterruptedError, UsageError } from "@loadbearing/model";
export { cache, type CacheOptions } from "./cache.ts";
export { check, type CheckJobOptions } from "./check.ts";
export { doctor } from "./doctor.ts";
export { checkReportFiles, type ReportFiles } from "./evidence/files.ts";
export { init, type InitOptions } from "./init.ts";
export { render, type RenderOptions, report, type ReportOptions, writeReports } from "./report.ts";
export * from "./symbols.ts";
