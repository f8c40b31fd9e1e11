import { loadbearingJson } from "../support/cli.ts";
import type { Files } from "../support/files.ts";
import { repo } from "../support/repo.ts";

/** A repository whose last commit is the change, and `prove HEAD` in it. */
export function change(base: Files, fix: Files) {
  const project = repo(base, fix);
  const prove = async (args: string[], env: Record<string, string> = {}) => {
    const run = await loadbearingJson(project.dir, ["prove", "HEAD", ...args], { env });
    return { ...run, parts: run.result.parts === undefined ? {} : verdictsOf(run.result) };
  };
  return { ...project, prove };
}

type Part = { file: string; line: number; verdict: string };

/** Each part's verdict, by its file, or by `file:line` where the file has several. */
export function verdictsOf({ parts }: { parts: Part[] }) {
  const isAlone = (part: Part) => parts.filter(({ file }) => file === part.file).length === 1;
  return Object.fromEntries(
    parts.map((part) => [isAlone(part) ? part.file : `${part.file}:${part.line}`, part.verdict]),
  );
}

/** Lines that stand far enough apart for each to be a hunk of its own. Line `n` of these is line `8n + 1`. */
export function spaced(...lines: string[]) {
  return lines
    .map((line, position) => `${line}\n${Array.from({ length: 7 }, (_, n) => `/* ${position}.${n} */\n`).join("")}`)
    .join("");
}

/** Files named by the letters, each holding `text`. */
export function switches(names: string, text: string): Files {
  return Object.fromEntries(names.split("").map((name) => [name, `${text}\n`]));
}

/** A shell condition: whether that file was switched on. */
export const on = (name: string) => `grep -q on ${name}`;

export const CASE_PATTERN = ["--case-pattern", "^(?<name>\\w+): (?<status>PASS|FAIL|SKIP)"];

/** A shell command that prints one test case. */
export const testCase = (name: string, condition: string) =>
  `if ${condition}; then echo '${name}: PASS'; else echo '${name}: FAIL'; fi`;
