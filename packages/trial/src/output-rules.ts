import { stripVTControlCharacters } from "node:util";
import type { Check, TestRun } from "@loadbearing/model";
import { compilePattern } from "./checks/resolve.ts";

const LONGEST_MESSAGE = 1000;

/** `--fail-on` and `--pass-on`. Each is a test case of its own, so that it is known by its rule and not by a line that may vary. */
export function watchOutput({ failOn, passOn }: Pick<Check, "failOn" | "passOn">): {
  line(text: string): void;
  finish(): TestRun;
} {
  const [forbidden, required] = [failOn, passOn].map((pattern) =>
    pattern === undefined ? undefined : compilePattern(pattern),
  );
  let offendingLine: string | undefined;
  let sawRequired = false;
  return {
    line(raw) {
      if (forbidden === undefined && required === undefined) return;
      const text = stripVTControlCharacters(raw).replace(/\r$/, "");
      const match = offendingLine === undefined ? forbidden?.exec(text) : undefined;
      if (match) offendingLine = text.slice(Math.max(0, match.index - LONGEST_MESSAGE / 2)).slice(0, LONGEST_MESSAGE);
      sawRequired ||= required?.test(text) ?? false;
    },
    finish() {
      const run: TestRun = { failures: [], cases: [] };
      const judge = (name: string, message: string | undefined): void => {
        run.cases.push({ name, status: message === undefined ? "pass" : "fail" });
        if (message !== undefined) run.failures.push({ kind: "test", test: name, message });
      };
      if (forbidden !== undefined) judge(`--fail-on /${failOn}/`, offendingLine);
      if (required !== undefined)
        judge(`--pass-on /${passOn}/`, sawRequired ? undefined : "no line of the output matches");
      return run;
    },
  };
}
