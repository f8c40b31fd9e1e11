import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { cacheRoot } from "@loadbearing/exec";
import { UsageError } from "@loadbearing/model";
import { Git, GitError } from "./git.ts";
import { SUBMODULE_MODE } from "./trees.ts";
import type { UserRepository } from "./user-repository.ts";

/** A folder with one of these holds generated files, whether or not the project ignores it. */
const GENERATED_FOLDER_MARKS = new Set(["CMakeCache.txt", ".ninja_log", "pyvenv.cfg", "CACHEDIR.TAG"]);
const GENERATED_FOLDER = /^(.*?\/)??(node_modules|__pycache__|meson-private)\//;

/**
 * The tree that `git add -A` would make of the user's checkout, less untracked build folders and the paths in
 * `leaveOut`. git runs with their configuration, so that ignore rules and line endings are theirs, but with an
 * index and an object store of ours.
 */
export async function snapshotWorkingTree(
  user: UserRepository,
  ourGitDir: string,
  leaveOut: string[],
): Promise<string> {
  if (user.isBare) throw new UsageError(`${user.root} has no working tree. Name a commit, or run this in a checkout.`);
  const index = join(ourGitDir, "snapshot-index");
  await rm(index, { force: true });
  // git rereads the files that are as new as the index, so the copy must keep its time.
  if (existsSync(join(user.gitDir, "index"))) await cp(join(user.gitDir, "index"), index, { preserveTimestamps: true });
  const options = {
    env: { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(ourGitDir, "objects") },
    config: [`lfs.storage=${join(ourGitDir, "lfs")}`, "core.safecrlf=false", "core.untrackedCache=false"],
  };
  try {
    // latin1 keeps the bytes of names that are not UTF-8.
    const listed = await user.git.bytes(["ls-files", "-z", "--others", "--exclude-standard"], options);
    const untracked = listed.toString("latin1").split("\0").slice(0, -1);
    const excluded = [...leaveOut, relative(user.root, cacheRoot())].map((path) =>
      Buffer.from(path).toString("latin1"),
    );
    const input = Buffer.from(
      newWork(untracked, excluded)
        .map((path) => `${path}\0`)
        .join(""),
      "latin1",
    );
    await user.git.bytes(["add", "--update"], options);
    await user.git.bytes(["update-index", "--add", "--replace", "-z", "--stdin"], { ...options, input });
    return await user.git.text(["write-tree"], options);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UsageError(`git cannot read the uncommitted work: ${error.stderr}`);
  }
}

/** The submodules with edits to tracked files. A tree holds only a submodule's commit, so a snapshot lacks those. */
export async function editedSubmodules(user: UserRepository, ourGitDir: string): Promise<string[]> {
  if (!existsSync(join(user.root, ".gitmodules"))) return [];
  const paths = (await user.git.fields(["ls-files", "-z", "--stage"]))
    .filter((row) => row.startsWith(SUBMODULE_MODE))
    .map((row) => row.slice(row.indexOf("\t") + 1))
    .filter((path) => existsSync(join(user.root, path, ".git")));
  const options = { config: [`lfs.storage=${join(ourGitDir, "lfs")}`] };
  const statuses = await Promise.all(
    paths.map((path) => Git.asUser(join(user.root, path)).attempt(["status", "--porcelain", "-uno"], options)),
  );
  return paths.filter((_, at) => statuses[at]?.stdout.length);
}

function newWork(untracked: string[], leaveOut: string[]): string[] {
  const generated = untracked.filter((path) => GENERATED_FOLDER_MARKS.has(basename(path))).map((path) => dirname(path));
  const excluded = [...leaveOut, ...generated];
  return untracked.filter(
    (path) =>
      !path.endsWith("/") && // Another repository, cloned inside this one.
      !GENERATED_FOLDER.test(path) &&
      !excluded.some((other) => path === other || path.startsWith(`${other}/`)),
  );
}
