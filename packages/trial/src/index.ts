export { CONFIG_FILE, formatConfig } from "./checks/config.ts";
export { commandsOf, proposeCheck, resolveChecks } from "./checks/resolve.ts";
export { namedWords } from "./checks/words.ts";
export { failureMatches, matchingFailures, unmatchedTexts } from "./expectations.ts";
export { Lab, type LabOptions, type TrialRequest } from "./lab.ts";
export type { Scratch } from "./scratch/scratch.ts";
export { toolsOf, toolVersions } from "./toolchain.ts";
