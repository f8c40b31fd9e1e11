export { type CheckTable, CONFIG_FILE, readConfig } from "./checks/config.ts";
export { DETECTED_KINDS, detectProject } from "./checks/detect.ts";
export { commandsOf, resolveChecks } from "./checks/resolve.ts";
export { namedWords } from "./checks/words.ts";
export { failureMatches, matchingFailures, unmatchedTexts } from "./expectations.ts";
export { Lab, type LabOptions, type TrialRequest } from "./lab.ts";
export type { Scratch } from "./scratch/scratch.ts";
export { toolVersions } from "./toolchain.ts";
