import type { Findings } from "../findings.ts";
import { cut } from "../text.ts";
import type { Parser } from "../types.ts";
import { failCase, failToLoad, isLoadError, Section } from "./case-output.ts";

const firstLine = (lines: string[]): string | undefined => lines.find((line) => line.trim() !== "");

export function vitest(findings: Findings): Parser {
  const section = new Section();
  /** Cases that failed with one error are listed together above it. */
  let sharing: string[] = [];
  return section.parser([/^ FAIL {2}/, /^ [✓↓] /], (line) => {
    const title = /^ FAIL {2}(.+)/.exec(line)?.[1];
    if (title !== undefined) {
      if (sharing.length < 2000) sharing.push(cut(title, 400));
      if (section.isOpen) return true;
      return section.open((lines) => {
        for (const name of sharing) {
          const file = / \[ (.+) \]$/.exec(name)?.[1];
          if (file !== undefined) failToLoad(findings, file, lines);
          else failCase(findings, { name, lines, message: firstLine(lines) });
        }
        sharing = [];
      });
    }
    if (/^⎯|^ Test Files /.test(line)) return section.close();
    if (section.add(line)) return true;
    const [, mark, name] = /^ ([✓↓]) (.+ > .+?)(?: \d+ms)?$/.exec(line) ?? [];
    if (name !== undefined) findings.addCase(name, mark === "✓" ? "pass" : "skip");
    return name !== undefined;
  });
}

export function jest(findings: Findings): Parser {
  const section = new Section();
  let file: string | undefined;
  /** The `describe` blocks around a verbose result, by depth. */
  let parents: string[] | undefined;
  return {
    cues: [/^ ?(?:PASS|FAIL) /],
    busy: () => file !== undefined,
    finish: () => section.close(),
    read(line) {
      const started = /^ ?(?:PASS|FAIL) +(?:\S+ )?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$/.exec(line)?.[1];
      if (started !== undefined || line.startsWith("Test Suites: ")) {
        section.close();
        [file, parents] = [started, []];
        return started !== undefined;
      }
      if (file === undefined) return false;
      const name = /^ {2}● (.+)/.exec(line)?.[1];
      if (name !== undefined) {
        parents = undefined;
        return section.open((lines) => {
          if (name === "Test suite failed to run") failToLoad(findings, file, lines);
          else if (name !== "Console") failCase(findings, { name, lines, message: firstLine(lines) });
        });
      }
      if (section.add(line)) return true;
      const [, indent = "", mark, title] =
        /^( {2,40})(?:([✓✕○✎]) (?:skipped |todo )?)?(\S.*?)(?: \(\d+ m?s\))?$/.exec(line) ?? [];
      if (title === undefined || !parents) return false;
      const path = [...parents.slice(0, indent.length / 2 - 1), title];
      if (mark === undefined) parents = path;
      else if (mark !== "✕") findings.addCase(path.join(" › "), mark === "✓" ? "pass" : "skip");
      return mark !== undefined;
    },
  };
}

/** The `spec` reporter of `node --test`. */
export function nodeSpec(findings: Findings): Parser {
  const section = new Section();
  const parents: string[] = [];
  let loadError: string | undefined;
  let inRecap = false;
  return section.parser([/^ *[✔✖▶﹣] /, /^(?:SyntaxError|Error(?: \[\w+\])?): /], (line) => {
    inRecap = line === "✖ failing tests:" || (inRecap && !/^[✔▶]/.test(line));
    const [, indent = "", mark, title = "", time, directive] =
      /^( *)([✔✖▶﹣]) (.+?)( \([\d.]+ms\))?( # .*)?$/.exec(line) ?? [];
    if (mark === undefined) {
      if (line === "" || line.startsWith(" ")) return section.add(line);
      if (isLoadError([line])) loadError = cut(line, 1000);
      return !section.close();
    }
    section.close();
    const depth = indent.length / 2;
    const closesSuite = time !== undefined && parents[depth] === title;
    parents.splice(depth);
    if (mark === "▶" && time === undefined) parents.push(title);
    if (time === undefined || inRecap || (closesSuite && mark !== "✔")) return time !== undefined;
    const name = [...parents, title].join(" > ");
    if (mark !== "✖" || directive) findings.addCase(name, mark === "✔" && !directive ? "pass" : "skip");
    else if (loadError !== undefined && /\.[cm]?[jt]s$/.test(title)) failToLoad(findings, undefined, [loadError]);
    else section.open((lines) => failCase(findings, { name, lines, message: firstLine(lines) }));
    return true;
  });
}
