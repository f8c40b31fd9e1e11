import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { example } from "../support/example.ts";
import { verdictsOf } from "./support.ts";

test("the tuning gate: 10 cases, 3 red without the fix and none with it, and a log line of a program that exits 0", async () => {
  const project = await example("tuningGate");
  const { result } = await loadbearingJson(project.dir, [
    "prove",
    project.patch,
    "--check",
    "tuning",
    "--check",
    "tuning-log",
  ]);
  expect(result.checks.map((check: { verdict: string }) => check.verdict)).toEqual(["proven", "proven"]);
  expect(Object.values(verdictsOf(result))).toEqual(["kept", "load-bearing", "kept"]);
  const rows = result.cases.filter((row: { check: string }) => row.check === "tuning");
  const sides = rows.map((row: { without: string; with: string }) => `${row.without} ${row.with}`);
  expect(sides.toSorted()).toEqual([...Array(3).fill("fail pass"), ...Array(7).fill("pass pass")]);
});

test("a fix of one regression of two is not refuted by the other", async () => {
  const project = await example("twoRegressions");
  const prove = async (...args: string[]) =>
    (await loadbearingJson(project.dir, ["prove", project.patches[0]!, "--check", project.plain.name, ...args])).result;
  const cublas = { message: expect.stringContaining("cublas") };
  const lists = {
    fixed: [cublas, cublas],
    remaining: [{ message: expect.stringContaining("cuda.h") }],
    introduced: [],
  };
  expect(await prove()).toMatchObject({ verdict: "fails-with", ...lists });
  expect(await prove("--allow-failure", "cuda.h")).toMatchObject({ verdict: "proven", trials: 0, ...lists });
});
