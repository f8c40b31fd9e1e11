import { expect, test } from "vitest";
import { compareTrials } from "./compare.ts";

const pass = { status: "pass", failures: [] };
const fail = (...tests: string[]) => ({
  status: "fail",
  failures: tests.map((name) => ({ kind: "test", test: name, message: "" })),
});
const unusable = (fault: string) => ({ status: "unusable", failures: [], fault, reason: fault });

test.each([
  ["the same cases fail", [fail("a", "b")], fail("b", "a"), "reproduced"],
  ["one more fails", [fail("a")], fail("a", "b"), "differs"],
  ["a steady failure is gone", [fail("a"), fail("a")], pass, "differs"],
  ["a flaky failure comes up", [pass, fail("a")], fail("a"), "reproduced"],
  ["a flaky failure does not come up", [pass, fail("a")], pass, "inconclusive"],
  ["the script skips the same tree", [unusable("skipped")], unusable("skipped"), "reproduced"],
  ["the machine fails on both sides", [unusable("machine")], unusable("machine"), "inconclusive"],
  ["only the replay judged the tree", [unusable("machine")], pass, "inconclusive"],
])("%s", (_, recorded, replayed, verdict) => {
  const trial = (outcome) => ({ outcome, steps: [] });
  expect(compareTrials(recorded.map(trial), trial(replayed)).verdict).toBe(verdict);
});
