import { readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadbearing, loadbearingJson } from "../support/cli.ts";
import { fingerprint, tempDir, writeFiles } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { sh, testWith } from "../support/tools.ts";

const verdictOf = async (dir: string, ...args: string[]) => (await loadbearingJson(dir, args)).result;

test("a check cannot change a small input, and a huge one is neither copied nor read", async () => {
  const { dir, write } = repo({ ".gitignore": "data/\n" });
  write({ "data/small": "mine", "data/model": "" });
  truncateSync(join(dir, "data/model"), 20 * 2 ** 30);
  const script = "test $(cat data/small) = mine && echo theirs >data/small && touch data/new && test -s data/model";
  const run = () => verdictOf(dir, "check", "--input", "data", "--test", script);
  expect(await run()).toMatchObject({ verdict: "pass", evidence: { trials: [{ cached: false }] } });
  expect([readFileSync(join(dir, "data/small"), "utf8"), sh(dir, "ls data")]).toEqual(["mine", "model\nsmall"]);
  expect(await run()).toMatchObject({ evidence: { trials: [{ cached: true }] } });
  write({ "data/small": "edit" });
  expect((await run()).verdict).toBe("fail");

  // Where the file system cannot clone it, the write goes through, and must not go unnoticed.
  const { stderr } = await loadbearing(dir, ["check", "--input", "data", "--test", "echo >>data/model"]);
  const wasWritten = statSync(join(dir, "data/model")).size > 20 * 2 ** 30;
  expect(stderr.includes("changed while the check ran")).toBe(wasWritten);
});

test("a sibling checkout is asked for, appears beside the tree, and is part of the key", async () => {
  const parent = tempDir({ "lib/CMakeLists.txt": "", "lib/answer": "1" });
  const cmake = "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nadd_subdirectory(../lib lib)\n";
  const dir = join(parent, "app");
  sh(parent, `git clone -q ${repo({ "CMakeLists.txt": cmake }).dir} app`);
  const args = ["check", "--configure", "cmake -B build", "--test", "grep 1 ../lib/answer && rm ../lib/answer"];
  expect(await verdictOf(dir, ...args)).toMatchObject({
    verdict: "inconclusive",
    reason: expect.stringContaining("--input ../lib "),
  });
  expect((await verdictOf(dir, ...args, "--input", "../lib")).verdict).toBe("pass");
  expect(readFileSync(join(parent, "lib/answer"), "utf8")).toBe("1");
  writeFiles(parent, { "lib/answer": "2" });
  expect((await verdictOf(dir, ...args, "--input", "../lib")).verdict).toBe("fail");
});

test("an input folder does not hide the change in it", async () => {
  const { dir, write } = repo({ ".gitignore": "*.bin\n", "src/a.h": "0" });
  write({ "src/a.h": "1", "src/new.h": "", "src/data.bin": "" });
  const script = "test -e src/data.bin || exit 7; grep 1 src/a.h && test -e src/new.h";
  expect(await verdictOf(dir, "prove", "--input", "src", "--test", script)).toMatchObject({
    verdict: "proven",
    parts: [{ verdict: "load-bearing" }, { file: "src/new.h", verdict: "load-bearing" }],
  });
  for (const input of [".", "..", "nowhere", join(dir, "src")])
    expect((await loadbearing(dir, ["check", "--input", input, "--test", "true"])).status).toBe(2);
});

test("only a file that no tree could hold is taken for a missing input", async () => {
  const main = { "main.c": '#include "local.h"\nint main(void) { return 0; }\n', "inc/README": "" };
  const rule = "app: main.c\n\tcc -Iinc main.c -o app\n";
  const ignored = repo({ ...main, Makefile: rule, ".gitignore": "local.h\n" });
  ignored.write({ "inc/local.h": "" });
  expect((await verdictOf(ignored.dir, "check", "--build", "make")).reason).toContain("--input inc/local.h");

  ignored.write({ Makefile: `${rule}app: inc/local.h\ninc/local.h:\n\ttouch $@\n` });
  expect((await verdictOf(ignored.dir, "prove", "--build", "make")).verdict).toBe("proven");

  const added = repo({ ...main, Makefile: rule });
  added.write({ "inc/local.h": "" });
  expect((await verdictOf(added.dir, "prove", "--build", "make")).verdict).toBe("proven");
});

test("a command that names the checkout is refused, with its relative form", async () => {
  const { dir } = repo({ a: "" });
  const link = join(tempDir(), "link");
  sh(dir, `ln -s ${dir} ${link}`);
  const { status, stderr } = await loadbearing(dir, ["check", "--build", `cmake -S ${dir} -B ${link}/build`]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("Write: cmake -S . -B build")]);
  expect((await loadbearing(dir, ["check", "--test", `echo $PWD/a ${dir}-other`])).status).toBe(0);
});

testWith("git-lfs")("Git LFS files come from the local store, as each revision has them", async () => {
  const { dir, git, commit, write } = repo();
  git("lfs", "install", "--local");
  commit({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "a.bin": "old" });
  commit({ "a.bin": "new" });
  const before = fingerprint(dir);
  const script = 'test "$(cat a.bin)" = new';
  expect((await verdictOf(dir, "prove", "HEAD", "--test", `${script} && echo x >a.bin`)).verdict).toBe("proven");
  expect(fingerprint(dir)).toEqual(before);
  write({ "a.bin": "uncommitted" });
  expect((await verdictOf(dir, "check", "--test", "grep uncommitted a.bin")).verdict).toBe("pass");
});
