import type { Failure } from "@loadbearing/model";
import type { Findings } from "../findings.ts";
import { withoutHints } from "../text.ts";
import { readCrash } from "../tools/crashes.ts";

/** A numbered line of source, or the line of marks under one, as compilers, vitest and jest print them. */
const CODE_FRAME = /^\s*(?:>\s*)?(?:\d+ ?)?\|(?: |$)|^\s*[~^]+\s*$/;
const PYTHON_FRAME = /^\s*File ".*", line \d+/;
const TELLING = /\b(?:assert\w*|\w*error|\w*exception|fail\w*|expected|mismatch|panic\w*|fatal)\b/i;

/** Source that a runner echoes holds words that the test never printed, and so do hints. */
export function withoutEchoedSource(lines: readonly string[]): string[] {
  // pytest lists a function up to the `>` line that failed, and then its own `E` lines.
  const listed = new Set<number>();
  lines.forEach((line, index) => {
    if (!/^> {3}/.test(line)) return;
    listed.add(index);
    for (let up = index - 1; /^(?: {4}|$)/.test(lines[up] ?? "end"); up--) listed.add(up);
    for (let down = index + 1; /^ {4}/.test(lines[down] ?? ""); down++) listed.add(down);
  });
  const isEcho = (line: string, index: number): boolean => {
    const before = lines[index - 1] ?? "";
    const underFrame = PYTHON_FRAME.test(before) || /^\S+\.py:\d+: in /.test(before);
    return listed.has(index) || CODE_FRAME.test(line) || (underFrame && /^ {4}/.test(line) && !PYTHON_FRAME.test(line));
  };
  return lines.filter((line, index) => !isEcho(line, index)).map(withoutHints);
}

/** The line of a case's output that best says what went wrong. */
export function summarize(lines: readonly string[]): string | undefined {
  const said = lines.map((line) => line.trim()).filter((line) => line !== "");
  const googleTest = said.findIndex((line) => /:\d+: Failure$/.test(line));
  if (googleTest >= 0) return untilNextReport(said.slice(googleTest + 1, googleTest + 6)).join(" ");
  const raised = said.findLast((line) => /^(?:E +)?[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)/.test(line));
  const line = raised ?? said.find((one) => /^E /.test(one)) ?? said.find((one) => TELLING.test(one)) ?? said.at(-1);
  return line?.replace(/^E +/, "");
}

function untilNextReport(lines: string[]): string[] {
  const end = lines.findIndex((line) => /^\[ |:\d+: Failure$/.test(line));
  return end < 0 ? lines : lines.slice(0, end);
}

interface FailedCase extends Partial<Pick<Failure, "kind" | "message" | "file" | "line" | "fatal">> {
  name: string;
  lines: readonly string[];
  /** The message, if the output gives none. */
  fallback?: string;
}

/** Records a failing case and its failure. */
export function failCase(findings: Findings, { name, lines, fallback, ...known }: FailedCase): Failure {
  const own = withoutEchoedSource(lines);
  const crash = own.map(readCrash).findLast((found) => found !== undefined && !found.bare);
  return findings.add({
    ...known,
    // An assertion is how many C tests fail, so in a named case it is no crash.
    kind: known.kind ?? (crash?.sanitizer ? "crash" : "test"),
    message: known.message ?? crash?.message ?? summarize(own) ?? fallback ?? "failed",
    test: findings.addCase(name, "fail"),
    output: own.join("\n").trim(),
  });
}
