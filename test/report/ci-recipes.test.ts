import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { sh } from "../support/tools.ts";

const [github, gitlab] = readFileSync("docs/ci.md", "utf8").match(
  /(?<=\|\n)( +mkdir evidence\n)(.*\n)+?.*proof\.tgz\n/g,
);

const project = repo({ state: "broken\n", "loadbearing.toml": '[check.default]\ntest = "grep -q fixed state"\n' });
const forkPoint = project.git("rev-parse", "HEAD");
const target = project.commit({ unrelated: "\n" });
project.git("switch", "-qc", "request", forkPoint);
project.commit({ state: "half\n" });
project.commit({ state: "fixed\n" });
project.git("switch", "-qc", "merged", "main");
project.git("merge", "-q", "--no-ff", "request");

async function runInClone(script: string, cloneOptions: string, env: Record<string, string>) {
  const dir = tempDir();
  sh(dir, `git clone -q ${cloneOptions} file://${project.dir} .`);
  const path = `${tempDir({ loadbearing: `#!/bin/sh\nexec ${process.execPath} ${bin} "$@"` })}:${process.env.PATH}`;
  await execa("bash", ["-ec", script], { cwd: dir, env: { ...env, PATH: path } });
  return join(dir, "evidence");
}

test("the GitHub recipe proves a request's merge in a shallow clone", async () => {
  const summary = join(tempDir({ summary: "" }), "summary");
  const evidence = await runInClone(github, "--depth 2 --branch merged", { GITHUB_STEP_SUMMARY: summary });
  expect(readFileSync(summary, "utf8")).toMatch(/^\*\*Proven:.*\| `state:1` \| \*\*load-bearing/s);
  expect(readdirSync(evidence)).toEqual(["proof.html", "proof.tgz"]);
});

test.each([
  ["request", ""],
  ["merged", target],
])("the GitLab recipe proves just the request, at %s", async (branch, targetSha) => {
  const env = { CI_MERGE_REQUEST_DIFF_BASE_SHA: forkPoint, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: targetSha };
  const evidence = await runInClone(gitlab, `--branch ${branch}`, env);
  expect(readFileSync(join(evidence, "proof.xml"), "utf8")).toContain('tests="2" failures="0"');
});
