import type { Findings } from "../findings.ts";
import { cut, detached } from "../text.ts";
import type { Parser } from "../types.ts";
import { failCase, failToLoad, Section, stoppedEarly } from "./case-output.ts";
import { statusOf } from "./plain.ts";

const PYTEST_VERBOSE = /^(\S+\.py::.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b/;
const PYTEST_SUMMARY =
  /^(?:\[gw\d+\] \[ *\d+%\] )?(PASSED|FAILED|ERROR) (\S+\.py::[^\s[]+(?:\[.*?\](?= - | ?$))?)(?: - (.*))?/;
const MAX_REPORTS = 500;

/** pytest heads each report with a short name, and gives the full ones only in its summary. */
export function pytest(findings: Findings): Parser {
  const section = new Section();
  const reports = new Map<string, string[]>();
  const failed = new Map<string, string | undefined>();
  let inReports = false;

  function flush(): void {
    section.close();
    for (const [name, fallback] of failed) {
      const title = name.replace(/^.*?::/, "").replace(/^[^[]*/, (path) => path.replaceAll("::", "."));
      failCase(findings, { name, lines: reports.get(title) ?? [], fallback });
    }
    if (failed.size === 0) for (const [name, lines] of reports) failCase(findings, { name, lines });
    failed.clear();
    reports.clear();
  }

  return {
    cues: [/^=+ (?:FAILURES|ERRORS) =/, /\.py::/, /^!+ /],
    busy: () => inReports,
    finish: flush,
    read(line) {
      if (/^=+ .* =+$|^!+ .* !+$|^\d+ (?:failed|passed|errors?)\b.* in \d/.test(line)) {
        section.close();
        inReports = /^=+ (?:FAILURES|ERRORS) =/.test(line);
        if (/^!+ (?:stopping after|Interrupted)/.test(line)) {
          flush();
          stoppedEarly(findings);
        }
        return inReports;
      }
      if (inReports) {
        const title = /^_+ ((?!_ ).+) _+$/.exec(line)?.[1]?.replace(/^ERROR at \w+ of /, "");
        if (title === undefined) return section.add(line);
        const file = /^ERROR collecting (.+)/.exec(title)?.[1];
        return section.open((lines) => {
          if (file !== undefined) failToLoad(findings, file, lines);
          else if (reports.size < MAX_REPORTS) reports.set(detached(title), detached(lines));
        });
      }
      const verbose = PYTEST_VERBOSE.exec(line);
      const [, word = verbose?.[2], name = verbose?.[1], message] = PYTEST_SUMMARY.exec(line) ?? [];
      const status = statusOf(word ?? "");
      if (name === undefined || status === undefined) return false;
      findings.addCase(name, status);
      if (status === "fail" && failed.size < 4 * MAX_REPORTS)
        failed.set(detached(cut(name, 400)), message && detached(cut(message, 400)));
      return true;
    },
  };
}

const UNITTEST_CASE = /^(?:(FAIL|ERROR): )?(\w+) \(([\w.]+)\)(?: |$)/;

export function unittest(findings: Findings): Parser {
  const section = new Section();
  /** Under `-v`, the case whose result is still to come. */
  let running: string | undefined;
  return {
    cues: [/^(?:(?:FAIL|ERROR): \w+|test\w*) \([\w.]+\)/],
    busy: () => section.isOpen || running !== undefined,
    finish: () => section.close(),
    read(line) {
      if (/^={70}$|^Ran \d+ tests? in/.test(line)) {
        running = undefined;
        return !section.close();
      }
      const [, word, method = "", owner] = UNITTEST_CASE.exec(line) ?? [];
      // Before Python 3.11, the brackets hold only the class.
      const name = owner?.endsWith(`.${method}`) ? owner : `${owner}.${method}`;
      if (word !== undefined) {
        return section.open((lines) => {
          if (!name.includes("._FailedTest")) failCase(findings, { name, lines });
          else if (lines.some((text) => text.includes("Traceback"))) failToLoad(findings, undefined, lines);
          else findings.complain("no-tests", `no unittest case is named ${method}`, "unless-failed");
        });
      }
      if (section.isOpen) return /^-{70}$/.test(line) || section.add(line);
      if (owner !== undefined) running = name;
      const result = /(?:^| \.\.\. )(ok|FAIL|ERROR|expected failure|skipped(?= ['"]))(?:$| ['"])/.exec(line)?.[1];
      if (running === undefined || result === undefined) return false;
      // A failing case gets a report of its own later.
      if (statusOf(result) !== "fail") findings.addCase(running, result === "ok" ? "pass" : "skip");
      running = undefined;
      return true;
    },
  };
}
