import { execaSync } from "execa";
import { type Files, tempDir, writeFiles } from "./files.ts";

export const gitEnvironment = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
};

/** A real repository on `main`, with one commit for each map of files. */
export function repo(...commits: Files[]) {
  const dir = tempDir();
  const git = (...args: string[]) => execaSync("git", args, { cwd: dir, env: gitEnvironment }).stdout;
  const write = (files: Files) => writeFiles(dir, files);
  let count = 0;
  const commit = (files: Files, subject = `Commit ${++count}`) => {
    write(files);
    git("add", "-A");
    git("commit", "--quiet", "--allow-empty", "-m", subject);
    return git("rev-parse", "HEAD");
  };
  git("init", "--quiet", "--initial-branch=main");
  for (const files of commits) commit(files);
  return { dir, git, write, commit };
}
