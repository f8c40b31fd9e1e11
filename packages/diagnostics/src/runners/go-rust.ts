import type { Findings } from "../findings.ts";
import type { Parser } from "../types.ts";
import { failCase, Section } from "./case-output.ts";

const MAX_PRINTED = 100;

export function goTest(findings: Findings): Parser {
  const section = new Section();
  /** Under `-v`, a case's output comes before its result. */
  const printed = new Map<string, string[]>();
  const fail = (name: string, lines: string[]): void => {
    const panic = lines.find((line) => line.startsWith("panic: "))?.replace(/ \[recovered.*/, "");
    const message = panic ?? lines.map((line) => /^\s+\S+\.go:\d+: (.+)/.exec(line)?.[1]).find(Boolean);
    failCase(findings, { name, lines, message, fatal: panic !== undefined });
  };
  return section.parser([/^ *--- (?:PASS|FAIL|SKIP): /, /^=== (?:RUN|CONT|NAME) /], (line) => {
    const started = /^=== (?:RUN|CONT|NAME) +(\S+)/.exec(line)?.[1];
    if (started !== undefined) {
      return section.open((lines) => {
        if (lines.some((text) => text.startsWith("panic: "))) fail(started, lines);
        else if (lines.length > 0 && printed.size < MAX_PRINTED) printed.set(started, lines);
      });
    }
    const [, word, name] = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    if (name === undefined)
      return /^(?:PASS$|FAIL(?:$|\t)|ok {2}\t|exit status \d)/.test(line) ? !section.close() : section.add(line);
    section.close();
    const earlier = printed.get(name) ?? [];
    printed.delete(name);
    if (word === "FAIL") return section.open((lines) => fail(name, [...earlier, ...lines]));
    findings.addCase(name, word === "PASS" ? "pass" : "skip");
    return true;
  });
}

export function cargoTest(findings: Findings): Parser {
  const section = new Section();
  let inList = false;
  const reported = new Set<string>();
  return {
    cues: [/^test \S/, /^---- /, /^failures:$/],
    busy: () => section.isOpen || inList,
    finish: () => section.close(),
    read(line) {
      const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
      if (heading !== undefined) {
        return section.open((all) => {
          const lines = all.filter((text) => !/^note: .*RUST_BACKTRACE/.test(text));
          const panic = lines.findIndex((text) => /^thread '.*panicked at .*:$/.test(text));
          if (reported.size < 10_000) reported.add(heading);
          failCase(findings, { name: heading, lines, message: panic < 0 ? undefined : lines[panic + 1] });
        });
      }
      if (line === "failures:") return (inList = section.close());
      if (section.add(line)) return true;
      // With `--nocapture`, the closing list is all that there is.
      if (inList && /^ {4}\S/.test(line) && !reported.has(line.trim())) failCase(findings, { name: line, lines: [] });
      inList &&= /^ {4}\S/.test(line);
      const [, name, word] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
      if (name !== undefined) findings.addCase(name, word === "ok" ? "pass" : word === "FAILED" ? "fail" : "skip");
      return name !== undefined;
    },
  };
}
