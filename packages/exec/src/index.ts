export { cacheFolder, cacheRoot, newLogFolder, newRunFolder, removeFolder, withCacheRoot } from "./cache-folder.ts";
export { endProcesses } from "./descendants.ts";
export { type Environment, inheritedEnvironment } from "./environment.ts";
export { LAUNCH_ATTEMPTS, type Launcher, LauncherError } from "./launcher.ts";
export { forEachLine, lastLines } from "./lines.ts";
export { hasEnded, thisOwner } from "./owner.ts";
export type { Finished, RunOptions } from "./process.ts";
export { Runner, type RunnerSettings } from "./runner.ts";
export { findProgram, quote, quoteAll } from "./shell.ts";
