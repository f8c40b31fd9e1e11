import type { Command } from "commander";
import { registerCheck } from "./check.ts";
import { registerDoctor, registerInit } from "./setup.ts";

/** In the order of the help page. */
export const COMMANDS: ((program: Command) => void)[] = [
  // Proving and searching
  // Building and patching
  registerCheck,
  // Evidence
  // Setting up
  registerInit,
  registerDoctor,
];
