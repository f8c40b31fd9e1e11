export { cacheFolder, cacheRoot, newRunFolder, withCacheRoot } from "./cache-folder.ts";
export { endProcesses } from "./descendants.ts";
export { type Environment, inheritedEnvironment } from "./environment.ts";
export { type Launcher, LauncherError } from "./launcher.ts";
export { forEachLine, lastLines } from "./lines.ts";
export type { Finished, RunOptions } from "./process.ts";
export { Runner, type RunnerSettings } from "./runner.ts";
export { findProgram, quote, quoteAll } from "./shell.ts";
