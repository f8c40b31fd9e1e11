import type { Findings } from "../findings.ts";
import { Clip } from "../text.ts";
import type { Parser } from "../types.ts";
import { failCase, Section } from "./case-output.ts";
import { statusOf } from "./plain.ts";

const CTEST_RESULT =
  /^ *(?:\d+\/\d+ )?Test +#(\d+): (.+?) \.*(?= {3}Passed|\*\*\*|(?:Subprocess|Child) )(.*) \d+\.\d+ sec$/;
const CTEST_NEXT = /^ +Start +\d+: |^test \d+$|^\d+% tests passed/;
const MAX_RUNNING = 64;

/** What a test prints is its output, even the cases of a runner inside it: CTest shows those only on failure. */
export function ctest(findings: Findings): Parser {
  const section = new Section();
  /** Under `-V`, each line comes before the result, behind its test's number. */
  const verbose = new Map<string, Clip>();
  return {
    cues: [/^ *(?:\d+\/\d+ )?Test +#/, /^\d+: Test command: /],
    busy: () => section.isOpen || verbose.size > 0,
    finish: () => section.close(),
    read(line) {
      const [, number = "", name, ending = ""] = line.endsWith(" sec") ? (CTEST_RESULT.exec(line) ?? []) : [];
      if (name === undefined) {
        if (CTEST_NEXT.test(line)) return section.close();
        const [, owner = "", text = ""] = /^(\d+): (.*)/.exec(line) ?? [];
        if (text.startsWith("Test command: ") && verbose.size < MAX_RUNNING) verbose.set(owner, new Clip());
        else if (!/^(?:Working Directory|Test timeout computed)/.test(text)) verbose.get(owner)?.add(text);
        return verbose.has(owner) || section.add(line);
      }
      section.close();
      const earlier = verbose.get(number)?.lines() ?? [];
      verbose.delete(number);
      const result = ending
        .replaceAll("***", " ")
        .replace(/\s+/g, " ")
        .trim()
        .replace(/ Exception:$/, "");
      if (result === "Passed") findings.addCase(name, "pass");
      else if (/^Skipped|Disabled/.test(result)) findings.addCase(name, "skip");
      else if (result.startsWith("Not Run"))
        findings.complain("command", `CTest could not run ${name}`, "unless-failed");
      else {
        const known = result.startsWith("Exception") ? { kind: "crash" as const, message: result } : {};
        const timeout = result === "Timeout" ? { message: result } : {};
        section.open((lines) =>
          failCase(findings, { name, lines: [...earlier, ...lines], fallback: result, ...known, ...timeout }),
        );
      }
      return true;
    },
  };
}

const GOOGLE_TEST = /\[ +(RUN|OK|FAILED|SKIPPED) +\] ([^\s,]+)(?:, where .*?)?( \(\d+ ms\))?$/;

export function googleTest(findings: Findings): Parser {
  const section = new Section();
  return section.parser([/^\[ +(?:RUN|FAILED) /], (line) => {
    const match = GOOGLE_TEST.exec(line);
    const [, word = "", name = "", time] = match ?? [];
    // A case that never ends took the program down with it.
    if (word === "RUN") return section.open((lines) => failCase(findings, { name, lines, kind: "crash", fatal: true }));
    if (!match || time === undefined) return section.add(line);
    const lines = [...section.take(), line.slice(0, match.index)];
    if (word === "FAILED") failCase(findings, { name, lines });
    else findings.addCase(name, word === "OK" ? "pass" : "skip");
    return true;
  });
}

const MESON_RESULT =
  /^ *\d+\/\d+ (\S.{0,400}?) {1,200}(OK|FAIL|SKIP|TIMEOUT|ERROR|EXPECTEDFAIL|UNEXPECTEDPASS) +\d+\.\d+s *(.*)/;

export function mesonTest(findings: Findings): Parser {
  const section = new Section();
  return section.parser([/^ *\d+\/\d+ /], (line) => {
    const [, title, word = "", detail = ""] = MESON_RESULT.exec(line) ?? [];
    if (title === undefined) {
      if (/^(?:Summary of Failures:|Ok: +\d)/.test(line)) return section.close();
      return /^(?:>>> |―|std(?:out|err):$)/.test(line) ? section.isOpen : section.add(line);
    }
    // The project and the suite come first, and only once some test has a suite.
    const name = title.replace(/^.*? \/ /, "");
    const status = statusOf(word) ?? "fail";
    section.close();
    if (status !== "fail") findings.addCase(name, status);
    else {
      const kind = /SIG(?:SEGV|BUS|ILL|FPE)/.test(detail) ? "crash" : undefined;
      section.open((lines) => failCase(findings, { name, lines, kind, fallback: detail || word }));
    }
    return true;
  });
}

const AUTOMAKE_RESULT = /^(PASS|FAIL|SKIP|XFAIL|XPASS|ERROR): (\S+)(?: \d+ - (.+?)(?: # .*)?)?$/;

/** Any program may print `FAIL: something`, so these lines count only inside automake's harness. */
export function automake(findings: Findings): Parser {
  let inHarness = false;
  return {
    cues: [/^g?make +check-TESTS/, /^(?:X?PASS|X?FAIL|SKIP|ERROR): /, /^Testsuite summary/],
    read(line) {
      if (/^g?make +check-TESTS|^Testsuite summary/.test(line)) inHarness = !line.startsWith("Testsuite");
      const [, word = "", script, point] = (inHarness && AUTOMAKE_RESULT.exec(line)) || [];
      if (script === undefined) return false;
      const name = point === undefined ? script : `${script} ${point}`;
      const status = word === "XPASS" ? "fail" : (statusOf(word) ?? "fail");
      if (status === "fail") failCase(findings, { name, lines: [], fallback: word });
      else findings.addCase(name, status);
      return true;
    },
  };
}
