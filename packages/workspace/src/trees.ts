import { randomUUID } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "./git.ts";

export const SUBMODULE_MODE = "160000";

export interface TreeEntry {
  path: string;
  /** git's octal mode, such as `100644`. */
  mode: string;
  id: string;
}

/** `before` is missing for a new file and `after` for a deleted one. Their paths differ for a rename. */
export interface FileChange {
  before?: TreeEntry;
  after?: TreeEntry;
}

export type TreeEdit = TreeEntry | { path: string; mode: string; content: Uint8Array } | { path: string; remove: true };

/** Reads and makes trees in our own repository. */
export class Trees {
  readonly #git: Git;

  constructor(git: Git) {
    this.#git = git;
  }

  empty(): Promise<string> {
    return this.#git.text(["mktree"]);
  }

  /** Every file, symlink and submodule of a tree, or only those at or under `paths`. */
  async list(tree: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
    const rows = await this.#git.fields(["ls-tree", "-r", "-z", tree, "--", ...paths], {
      env: { GIT_LITERAL_PATHSPECS: "1" },
    });
    return rows.map((row) => {
      const tab = row.indexOf("\t");
      const [mode = "", , id = ""] = row.slice(0, tab).split(" ");
      return { path: row.slice(tab + 1), mode, id };
    });
  }

  /** The contents of blobs, each named by its id or as `TREE:PATH`; `undefined` where there is none. */
  async read(names: readonly string[]): Promise<(Buffer | undefined)[]> {
    if (names.length === 0) return [];
    const output = await this.#git.bytes(["cat-file", "--batch"], { input: `${names.join("\n")}\n` });
    let offset = 0;
    return names.map(() => {
      const headerEnd = output.indexOf("\n", offset);
      const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)$/.exec(output.toString("utf8", offset, headerEnd)) ?? [];
      offset = headerEnd + 1;
      if (size === undefined) return undefined;
      const content = output.subarray(offset, offset + Number(size));
      offset += content.length + 1;
      return type === "blob" ? content : undefined;
    });
  }

  async diff(from: string, to: string, options: { renames?: boolean } = {}): Promise<FileChange[]> {
    const renames = options.renames ? "--find-renames" : "--no-renames";
    return parseRawDiff(await this.#git.fields(["diff-tree", "-r", "-z", "--raw", renames, from, to]));
  }

  /** Stores each content as it is, through no filter, and gives the blobs' ids. */
  async store(contents: readonly Uint8Array[]): Promise<string[]> {
    if (contents.length === 0) return [];
    const folder = await mkdtemp(join(this.#git.dir, "blobs-"));
    for (const [position, content] of contents.entries()) await writeFile(join(folder, String(position)), content);
    const input = contents.map((_, position) => `${join(folder, String(position))}\n`).join("");
    const ids = await this.#git.lines(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input });
    await rm(folder, { recursive: true });
    return ids;
  }

  /** The tree that `base` becomes with the edits. */
  async edit(base: string, edits: readonly TreeEdit[]): Promise<string> {
    if (edits.length === 0) return base;
    const written = edits.filter((edit) => "content" in edit);
    const ids = await this.store(written.map((edit) => edit.content));
    const rows = [
      // Removals go first, as a file may give way to a folder of its name.
      ...edits.filter((edit) => "remove" in edit).map((edit) => `0 ${"0".repeat(base.length)}\t${edit.path}\0`),
      ...edits.filter((edit) => "id" in edit).map((edit) => `${edit.mode} ${edit.id}\t${edit.path}\0`),
      ...written.map((edit, position) => `${edit.mode} ${ids[position]}\t${edit.path}\0`),
    ];
    const env = { GIT_INDEX_FILE: join(this.#git.dir, `index-${randomUUID()}`) };
    await this.#git.bytes(["read-tree", base], { env });
    await this.#git.bytes(["update-index", "-z", "--index-info"], { env, input: rows.join("") });
    const tree = await this.#git.text(["write-tree", "--missing-ok"], { env });
    await rm(env.GIT_INDEX_FILE);
    return tree;
  }
}

/** Reads the fields of a diff in git's `--raw -z` form. */
export function parseRawDiff(fields: readonly string[]): FileChange[] {
  const changes: FileChange[] = [];
  const entry = (path = "", mode = "", id = ""): TreeEntry | undefined =>
    Number(mode) === 0 ? undefined : { path, mode, id };
  for (let next = 0; next < fields.length;) {
    const [oldMode, newMode, oldId, newId, status = ""] = (fields[next++] ?? "").slice(1).split(" ");
    const oldPath = fields[next++];
    const newPath = /^[RC]/.test(status) ? fields[next++] : oldPath;
    changes.push({ before: entry(oldPath, oldMode, oldId), after: entry(newPath, newMode, newId) });
  }
  return changes;
}

export function pathOf(change: FileChange): string {
  return (change.after ?? change.before)?.path ?? "";
}
