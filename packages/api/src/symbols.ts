import type {
  SymbolsAuditResult,
  SymbolsDiffResult,
  SymbolsListResult,
  SymbolsPullResult,
  SymbolsWhyResult,
} from "@loadbearing/model";
import * as symbols from "@loadbearing/symbols";
import { startFolder } from "./session.ts";

export type {
  SymbolsAuditOptions,
  SymbolsDiffOptions,
  SymbolsListOptions,
  SymbolsPullOptions,
  SymbolsWhyOptions,
} from "@loadbearing/symbols";

/** Lists the symbols of archives, objects, shared libraries and programs. */
export async function symbolsList(options: symbols.SymbolsListOptions): Promise<SymbolsListResult> {
  return symbols.list({ ...options, cwd: startFolder(options) });
}

/** Removes members from a copy of an archive, one at a time, and links again with the real command. */
export async function symbolsPull(options: symbols.SymbolsPullOptions): Promise<SymbolsPullResult> {
  return symbols.pull({ ...options, cwd: startFolder(options) });
}

/** Runs a link again in private, and explains each symbol that it leaves undefined. */
export async function symbolsWhy(options: symbols.SymbolsWhyOptions): Promise<SymbolsWhyResult> {
  return symbols.why({ ...options, cwd: startFolder(options) });
}

/** Compares the global definitions of two builds of a library. */
export async function symbolsDiff(options: symbols.SymbolsDiffOptions): Promise<SymbolsDiffResult> {
  return symbols.diff({ ...options, cwd: startFolder(options) });
}

/** Finds duplicate strong definitions and unresolved references, and enforces rules about names. */
export async function symbolsAudit(options: symbols.SymbolsAuditOptions): Promise<SymbolsAuditResult> {
  return symbols.audit({ ...options, cwd: startFolder(options) });
}
