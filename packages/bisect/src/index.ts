export { runBisection } from "./bisect.ts";
export { commandAsTest } from "./command.ts";
export { type BisectOptions, validateOptions } from "./options.ts";
export { revisionsFor } from "./overlay.ts";
export { type BisectPlan, planBisection } from "./plan.ts";
export { openTimeline, type Timeline } from "./timeline.ts";
