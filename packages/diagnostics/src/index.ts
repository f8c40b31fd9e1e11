export { namesItsPasses, passedUnnamed, ruleCaseName, stoppedShort } from "./cases.ts";
export { describeFailure } from "./describe.ts";
export { matchesText } from "./expect.ts";
export { failureKey, uniqueFailures } from "./identity.ts";
export { readJUnit } from "./junit.ts";
export { isSource } from "./paths.ts";
export { presence } from "./presence.ts";
export { createLogReader, readLog } from "./reader.ts";
export type { LogReader, LogReading, ReadOptions } from "./types.ts";
