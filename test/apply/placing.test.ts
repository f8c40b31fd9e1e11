import { expect, test } from "vitest";
import { repo } from "../support/repo.ts";
import { applyIn, applyTo, gitDiff, lines, numbered } from "./support.ts";

const HEADER = "--- a/f\n+++ b/f\n";
const tenth =
  HEADER +
  lines("@@ -7,7 +7,7 @@", " line 7", " line 8", " line 9", "-line 10", "+ten", " line 11", " line 12", " line 13");
const block = lines("a", "b", "c", "x", "d", "e", "f");
const inBlock = (start) =>
  HEADER + lines(`@@ -${start},7 +${start},7 @@`, " a", " b", " c", "-x", "+y", " d", " e", " f");

test("a hunk moves to the one place where it fits, and the offset is reported", async () => {
  const result = await applyTo({ f: `1\n2\n${numbered(20)}` }, tenth);
  expect(result.parts).toEqual([{ file: "f", line: 12, inputLine: 3, status: "applied", offset: 2 }]);
  expect(result.repairs).toEqual(["Moved the hunk at f:12 down by an offset of 2 lines."]);
});

test("of two places that fit, it takes the stated one or neither", async () => {
  const { dir } = repo({ f: numbered(5) + block + numbered(5) + block });
  expect((await applyIn(dir, inBlock(18))).files.f).toBe(numbered(5) + block + numbered(5) + block.replace("x", "y"));
  const result = await applyIn(dir, inBlock(17));
  expect(result).toMatchObject({ verdict: "rejected", statuses: ["ambiguous"] });
  expect(result.parts[0].reason).toContain("it fits at lines 9 and 21");
});

test("a hunk that is already in place does not move on to its twin", async () => {
  const result = await applyTo({ f: block.replace("x", "y") + block }, inBlock(1));
  expect(result.verdict).toBe("already-applied");
  expect(result.advice[0]).toContain("the patch is reversed");
});

test("a twin is not patched when the hunk's own place has changed", async () => {
  const project = repo({ f: block + numbered(9) + block });
  const patch = gitDiff({ f: block + numbered(9) + block }, { f: block.replace("x", "y") + numbered(9) + block });
  project.commit({ f: block.replace("x", "z") + numbered(9) + block });
  expect((await applyIn(project.dir, patch)).statuses).toEqual(["ambiguous"]);
});

test.each([
  ["an insertion with no context", lines("@@ -2,0 +3 @@", "+new"), "1\n2\nnew\n3\n"],
  ["an addition at the end", lines("@@ -2,2 +2,3 @@", " 2", " 3", "+new"), "1\n2\n3\nnew\n"],
  ["a deletion at the end", lines("@@ -1,3 +1,2 @@", " 1", " 2", "-3"), "1\n2\n"],
])("%s applies once", async (_, hunk, expected) => {
  expect((await applyTo({ f: "1\n2\n3\n" }, HEADER + hunk)).files.f).toBe(expected);
  expect((await applyTo({ f: expected }, HEADER + hunk)).verdict).toBe("already-applied");
});

test("a deletion is not taken for applied when its lines have only changed", async () => {
  const result = await applyTo({ f: "1\n2\nthree\n" }, HEADER + lines("@@ -1,3 +1,2 @@", " 1", " 2", "-3"));
  expect(result.statuses).toEqual(["conflict"]);
});

test("an insertion with no context is not placed in a file that has shifted", async () => {
  const patch = HEADER + lines("@@ -2,0 +3 @@", "+new", "@@ -9 +10 @@", "-line 9", "+nine");
  expect(await applyTo({ f: `0\n${numbered(9)}` }, patch)).toMatchObject({
    verdict: "partial",
    statuses: ["ambiguous", "applied"],
  });
});

test.each([
  ["--fuzz 1", { fuzz: 1 }, { 7: "seven\n" }],
  ["--ignore-whitespace", { ignoreWhitespace: true }, { 9: "line\t9\n" }],
])("%s is suggested, and used only when asked for", async (flags, options, edits) => {
  const { dir } = repo({ f: numbered(20, edits) });
  const refused = await applyIn(dir, tenth);
  expect(refused).toMatchObject({ verdict: "rejected", advice: [`It would fit with ${flags}.`] });
  expect(refused.parts[0].mismatch).toMatchObject({ line: 7, found: numbered(13, edits).split("\n").slice(6, 13) });
  expect((await applyIn(dir, tenth, options)).files.f).toBe(numbered(20, { ...edits, 10: "ten\n" }));
});

test("a three-way merge is used when the repository has the patch's blob, and only then", async () => {
  const patch = gitDiff({ f: numbered(20) }, { f: numbered(20, { 10: "ten\n" }) });
  const moved = { f: numbered(20, { 1: "", 8: "eight\n" }) };
  const result = await applyIn(repo({ f: numbered(20) }, moved).dir, patch);
  expect(result.parts).toMatchObject([{ line: 9, status: "applied", merged: true }]);
  expect(result.files.f).toBe(numbered(20, { 1: "", 8: "eight\n", 10: "ten\n" }));
  expect((await applyTo(moved, patch)).verdict).toBe("rejected");
});

test("the nearest release where it fits is named", async () => {
  const project = repo();
  for (const [tag, edits] of Object.entries({ v1: { 1: "" }, v2: {}, v3: { 10: "other\n" } })) {
    project.commit({ f: numbered(20, edits) });
    project.git("tag", "-a", "-m", tag, tag);
  }
  project.commit({ g: "" });
  expect(await applyIn(project.dir, tenth)).toMatchObject({ verdict: "rejected", fitsRelease: "v2" });
  expect((await applyIn(project.dir, tenth, { base: "v2" })).verdict).toBe("applied");
});

test("a file keeps its CRLF endings when the patch has lost them", async () => {
  const result = await applyTo({ f: numbered(20).replaceAll("\n", "\r\n") }, tenth);
  expect(result.files.f).toBe(numbered(20, { 10: "ten\n" }).replaceAll("\n", "\r\n"));
  expect(result.repairs).toEqual(["Kept the line endings of f, which differ from the patch's."]);
});

test.each([
  ["--- f.orig\n+++ f\n", {}, "f"],
  ["--- a/vendor/lib/f\n+++ b/vendor/lib/f\n", {}, "f"],
  ["--- sub/f\n+++ sub/f\n", {}, "sub/f"],
  ["--- sub/f\n+++ sub/f\n", { strip: 1 }, "f"],
  ["--- ../old/sub/f\n+++ ./sub/f\n", {}, "sub/f"],
])("the paths %j with %j mean %s", async (header, options, file) => {
  const result = await applyTo({ f: "x\n", "sub/f": "x\n" }, `${header}@@ -1 +1 @@\n-x\n+y\n`, options);
  expect(result).toMatchObject({ verdict: "applied", parts: [{ file }] });
});

test("a depth is not guessed where two fit", async () => {
  const patch = "--- a/up/sub/f\n+++ b/up/sub/f\n@@ -1 +1 @@\n-x\n+y\n";
  await expect(applyTo({ f: "x\n", "sub/f": "x\n" }, patch)).rejects.toThrow("could be sub/f or f. Say how many");
});

test("a patch does not overwrite a file, or delete one that has more in it", async () => {
  const patch = "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+new\n--- a/g\n+++ /dev/null\n@@ -1 +0,0 @@\n-1\n";
  const files = { f: "old\n", g: "1\n2\n" };
  expect(await applyTo(files, patch)).toMatchObject({ statuses: ["conflict", "conflict"], files });
});
