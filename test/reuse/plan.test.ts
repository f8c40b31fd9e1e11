import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadbearing, loadbearingJson } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { repo } from "../support/repo.ts";

const { dir } = repo({ "a.c": "0", "b.c": "0" }, { other: "" }, { "a.c": "1", "b.c": "1" });

test("every job has a plan, and runs nothing for it", async () => {
  const ran = join(tempDir(), "ran");
  const check = ["--configure", `touch ${ran}`, "--build", `touch ${ran}`, "--launcher", `touch ${ran};`, "--plan"];
  const jobs: [string[], object][] = [
    [["prove", "HEAD"], { job: "prove", parts: 2 }],
    [["check"], { job: "check", cases: [{ cold: 1, warm: 0 }] }],
    [["bisect", "--good", "HEAD~2"], { job: "bisect", commits: 2 }],
    [["isolate", "HEAD"], { job: "isolate", parts: 2, cases: [{ configures: 2 }, { configures: 6 }] }],
    [["flags", "a.c"], { job: "flags" }],
    [["gates", "macro", "X"], { job: "gates macro", cases: [{ configures: 1 }] }],
  ];
  for (const [words, expected] of jobs) {
    const { status, result } = await loadbearingJson(dir, [...words, ...check]);
    expect({ status, ...result }).toMatchObject({ status: 0, command: "plan", ...expected });
  }
  expect(existsSync(ran)).toBe(false);
});

test("a run keeps within its plan, and gives the next one a time", async () => {
  const runs = join(tempDir(), "runs");
  const prove = ["prove", "HEAD", "--test", `echo >>${runs}; grep 1 a.c && grep 1 b.c`];
  const { cold, warm, seconds } = (await loadbearingJson(dir, [...prove, "--plan"])).result.cases.at(-1);
  expect(seconds).toBeUndefined();
  expect((await loadbearing(dir, prove)).status).toBe(0);
  expect(readFileSync(runs, "utf8").length).toBeLessThanOrEqual(cold + warm);
  const { stdout } = await loadbearing(dir, [...prove, "--plan"]);
  expect(stdout).toMatch(/2 parts are needed +\d+ +\d+ +[\d.]+ s/);
  expect(stdout).toContain("grep 1 a.c");
});
