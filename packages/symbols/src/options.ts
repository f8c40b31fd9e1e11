import { resolve } from "node:path";
import { Binutils } from "@loadbearing/binary";
import type { CommonOptions, ToolchainOptions } from "@loadbearing/model";

/** What every `symbols` job accepts. */
export interface SymbolsOptions extends CommonOptions {
  /** Use only this nm. Left out, each member gets one that can read it. */
  nm?: string;
  /** Use only this archiver. */
  ar?: string;
  /** Tools at once; by default, one for each core. */
  jobs?: number;
}

/** How to find a link: `link`, or `buildDir` with `target`. */
export interface LinkOptions extends SymbolsOptions, ToolchainOptions {
  /** Shell text, run from `cwd`. */
  link?: string;
  buildDir?: string;
  target?: string;
}

export function binutilsFor(options: SymbolsOptions & { timeout?: number }, folders: string[] = []): Binutils {
  const { nm, ar, jobs, signal, timeout } = options;
  return new Binutils({ cwd: resolve(options.cwd ?? "."), nm, ar, jobs, signal, timeout, folders });
}
