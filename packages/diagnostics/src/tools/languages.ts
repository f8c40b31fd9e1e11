import type { Findings } from "../findings.ts";
import type { Parser } from "../types.ts";

const GO = /^(?:vet: )?(\S+\.go):(\d+):\d+: (.+)/;
const TSC = /^(\S+\.[cm]?[jt]sx?)(?:\((\d+),\d+\):|:(\d+):\d+ -) error (TS\d+: .+)/;
const NOT_LOADED =
  /^(?:ModuleNotFoundError|ImportError|SyntaxError|IndentationError): |^Error(?: \[\w+\])?: Cannot find (?:module|package) /;
const NO_SUCH_MODULE = /^Error: Cannot find module '\/[^']*'$/;

/**
 * rustc, Go, tsc, and scripts that could not import. Each checks a whole program in phases, and one error can hide any
 * other, so no `unit` is given.
 */
export function languages(findings: Findings): Parser {
  /** rustc gives the place on the line after the message. */
  let heading: string | undefined;
  /** Node has the same words for an import and for the script that it was told to run. Only an import has a requirer. */
  let notFound: string | undefined;

  function report(message: string, excerpt: string, file?: string, line?: string): true {
    const place = file === undefined ? { fatal: true } : { file: findings.paths.resolve(file), line: Number(line) };
    findings.add({ kind: "compile", message, ...place, excerpt });
    return true;
  }

  function settleNotFound(next: string): void {
    const line = notFound;
    notFound = undefined;
    if (line === undefined) return;
    if (!next.startsWith("    at ")) return void report(line, line);
    findings.complain("command", `a command could not run: ${line}`);
    findings.missing(line.slice(line.indexOf("'") + 1, -1));
  }

  return {
    cues: [/^error(?:\[E\d+\])?: /, /\.go:\d/, / error TS\d/, NOT_LOADED],
    busy: () => heading !== undefined || notFound !== undefined,
    finish: () => settleNotFound(""),
    read(line) {
      settleNotFound(line);
      const previous = heading;
      heading = /^error(?:\[E\d+\])?: /.test(line) ? line : undefined;
      const rust = /^ *--> (.+?):(\d+):\d+$/.exec(line);
      if (rust && previous) return report(previous.replace(/^\S+ /, ""), `${previous}\n${line}`, rust[1], rust[2]);
      const go = GO.exec(line);
      if (go?.[3]) return go[3] === "too many errors" || report(go[3], line, go[1], go[2]);
      const tsc = TSC.exec(line);
      if (tsc?.[4]) return report(tsc[4], line, tsc[1], tsc[2] ?? tsc[3]);
      if (NO_SUCH_MODULE.test(line)) notFound = line;
      return notFound !== undefined || (NOT_LOADED.test(line) && report(line, line));
    },
  };
}
