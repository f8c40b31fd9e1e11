import { execaSync } from "execa";
import { loadbearingJson } from "../support/cli.ts";
import type { Files } from "../support/files.ts";
import { gitEnvironment, repo } from "../support/repo.ts";

export interface Entry {
  files?: Files;
  /** Positions of earlier entries. Default: the one before. A merge has its first parent's files, and `files`. */
  parents?: number[];
  tag?: string;
}

/** A repository with one commit for each entry, made by one git process. `main` is the last, and is checked out. */
export function history(entries: Entry[]) {
  const project = repo();
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = entries.map(({ files = {}, tag, parents }, n) => {
    const links = (parents ?? (n === 0 ? [] : [n - 1])).map(
      (parent, at) => `${at === 0 ? "from" : "merge"} :${parent + 1}\n`,
    );
    const edits = Object.entries({ "count.txt": `${n}\n`, ...files }).map(([path, text]) =>
      text === null
        ? `D ${path}\n`
        : `M ${text.toString().startsWith("#!") ? 755 : 644} inline ${path}\n${data(text.toString())}`,
    );
    const header = `commit refs/heads/main\nmark :${n + 1}\ncommitter T <t@example.invalid> ${1e9 + n} +0000\n`;
    const tagged = tag === undefined ? "" : `reset refs/tags/${tag}\nfrom :${n + 1}\n`;
    return `${header}${data(`Commit ${n}`)}${links.join("")}${edits.join("")}\n${tagged}get-mark :${n + 1}\n`;
  });
  const options = { cwd: project.dir, env: gitEnvironment, input: stream.join("") };
  const ids = execaSync("git", ["fast-import", "--quiet", "--force"], options).stdout.split("\n");
  project.git("reset", "--quiet", "--hard");
  return {
    ...project,
    ids,
    /** `blamed` and `candidates` are positions of entries. */
    async bisect(...args: string[]) {
      const run = await loadbearingJson(project.dir, ["bisect", ...args]);
      const blamed = run.result.culprits?.map(({ commit }: any) => ids.indexOf(commit));
      return { ...run, blamed, candidates: run.result.candidates?.map((id: string) => ids.indexOf(id)) };
    },
  };
}

/** A straight history, tagged `good` at its start, in which only the given commits change files of their own. */
export function straight(length: number, changes: Record<number, Files>, tags: Record<number, string> = { 0: "good" }) {
  return history(Array.from({ length }, (_, n) => ({ files: changes[n], tag: tags[n] })));
}

export const BUG = { bug: "here\n" };
/** Fails where there is a file `bug`, and skips where there is a file `broken`. */
export const SCRIPT = ["--", "sh", "-c", "test -e broken && exit 125; test ! -e bug"];
