import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { applyIn, applyTo, gitDiff, lines, numbered } from "./support.ts";

const HEADER = "--- a/f\n+++ b/f\n";
const project = repo({ f: numbered(20), one: "1\n" });
symlinkSync("..", join(project.dir, "link"));
project.commit({});

const whole = lines("@@ -1,3 +1,3 @@", " line 1", "-line 2", "+two", " line 3");
const step = (from, to, prefix = "a/") =>
  lines(`--- ${prefix}one`, `+++ ${prefix}one`, "@@ -1 +1 @@", `-${from}`, `+${to}`);

test.each([
  ["... inside a hunk", lines("@@ -1,9 +1,9 @@", "-line 1", "+one", "...", "-line 9", "+nine"), 6],
  ["... as context", lines("@@ -1,5 +1,5 @@", "-line 1", "+one", "     ...", "-line 9", "+nine", " line 10"), 6],
  ["... among new lines", lines("@@ -1,2 +1,9 @@", " line 1", "+void f() {", "+  // ...", "+}", " line 2"), 6],
  ["changes below a whole hunk and ...", `${whole}...\n+more\n`, 8],
  ["changes below a remark", `${whole}\nand further down:\n\n+more();\n`, 8],
  ["a line that a mailer wrapped", lines("@@ -1,3 +1,3 @@", " line 1", "-line", "2", "+two", " line 3"), 6],
  ["a hunk that is cut off", lines("@@ -4,7 +4,9 @@", " line 4", " line 5", " line 6", "-line 7", "+seven"), 8],
])("%s makes it incomplete, at the line that shows it", async (_, hunk, inputLine) => {
  const result = await applyIn(project.dir, HEADER + hunk);
  expect(result).toMatchObject({ verdict: "rejected", parts: [{ status: "incomplete", inputLine }] });
  expect(result.parts[0].reason).toContain(`line ${inputLine} of the input`);
});

test("a real ... line of source is a line like any other, even under a wrong header", async () => {
  const result = await applyTo({ f: "a\n...\nb\n" }, HEADER + lines("@@ -1,7 +1,7 @@", " a", " ...", "-b", "+..."));
  expect(result).toMatchObject({ verdict: "applied", files: { f: "a\n...\n...\n" } });
});

test("changes beyond a header's counts are applied, and a list below the diff is not", async () => {
  const patch =
    HEADER + lines("@@ -1,2 +1,2 @@", " line 1", "-line 2", "+two", " line 3", "-line 4", " line 5", "", "- tested");
  const result = await applyIn(project.dir, patch);
  expect(result.files.f).toBe(numbered(20, { 2: "two\n", 4: "" }));
  expect(result.repairs).toContain("Recounted the hunk at line 3: its header says -2 +2 lines, and it has -5 +4.");
  expect(result.notes).toEqual(["Read 1 line with a leading + or - as prose, being outside any hunk: line 11."]);
});

test("a vote below a hunk with wrong counts is not added to the file", async () => {
  const result = await applyTo(
    { f: "a\nb\nc\n\n" },
    HEADER + lines("@@ -1,2 +1,9 @@", " a", "-b", "+x", " c", "", "+1"),
  );
  expect(result).toMatchObject({ verdict: "applied", files: { f: "a\nx\nc\n\n" } });
});

test.each([
  ["a line of spaces below it", `${HEADER}${whole}   \n`],
  ["every line padded", (HEADER + whole).replaceAll(/.+/g, (line) => line.padEnd(40))],
  ["CR line endings", (HEADER + whole).replaceAll("\n", "\r")],
  ["no-break spaces", (HEADER + whole).replaceAll("\n ", "\n\u00A0")],
  [
    "format=flowed",
    `Subject: Fix\nContent-Type: text/plain; format=flowed\n\n${HEADER}${whole.replaceAll("\n ", "\n  ").replace("-line 2", "-line \n2")}`,
  ],
])("a patch with %s applies", async (_, patch) => {
  expect((await applyIn(project.dir, patch)).files.f).toBe(numbered(20, { 2: "two\n" }));
});

test("a removed line that looks like a mail's signature is not lost beyond the counts", async () => {
  const patch = `${HEADER}@@ -1 +1 @@\n-a\n+b\n--\ndiff -u a/one b/one\n--- a/one\n+++ b/one\n@@ -1 +1 @@\n-1\n+2\n`;
  expect((await applyTo({ f: "a\n-\n", one: "1\n" }, patch)).files).toEqual({ f: "b\n", one: "2\n" });
});

test("a hunk may stand in a fence of its own, and lack line numbers", async () => {
  const patch = `\`\`\`diff\n${HEADER}${whole}\`\`\`\nand\n~~~\n@@ ... @@\n line 9\n-line 10\n+ten\n~~~\n`;
  expect((await applyIn(project.dir, patch)).files.f).toBe(numbered(20, { 2: "two\n", 10: "ten\n" }));
});

test("a diff that a commit message quotes is left out, and a log is taken oldest first", async () => {
  const sender = repo({ one: "1\n" }, { one: "2\n" });
  sender.commit({ one: "3\n" }, `Three\n\nNot this:\n\n${HEADER}${whole}`);
  for (const command of [
    ["log", "-p", "-2"],
    ["format-patch", "--stdout", "-2"],
  ]) {
    const result = await applyIn(project.dir, `${sender.git(...command)}\n`);
    expect(result).toMatchObject({ verdict: "applied", files: { one: "3\n", f: numbered(20) } });
    expect(result.notes).toEqual([expect.stringContaining("part of a commit message")]);
  }
});

test("a folder goes by its series, else by name, and is known when the base has all of it", async () => {
  const series = "# first\r\nz.patch -p0\r\n\r\nsub/a.patch.gz -p2 # then\r\nundo -R\r\n";
  const quilt = tempDir({
    series,
    "z.patch": step(1, 2, ""),
    "sub/a.patch.gz": gzipSync(step(2, 3, "x/y/")),
    undo: step(4, 3),
    "unused.patch": "",
  });
  expect(await applyIn(project.dir, undefined, { change: quilt })).toMatchObject({
    files: { one: "4\n" },
    notes: ["Left out unused.patch: not in the series file."],
  });
  const change = tempDir({ "0000-cover-letter.patch": "Hello\n", "2.patch": step(1, 2), "10.diff": step(2, 3) });
  expect((await applyIn(project.dir, undefined, { change })).files.one).toBe("3\n");
  expect((await applyIn(repo({ one: "3\n" }).dir, undefined, { change })).verdict).toBe("already-applied");
});

test("a series may be saved as UTF-16, and may not name a folder", async () => {
  const change = tempDir({ series: Buffer.from("\uFEFFé.patch\r\n", "utf16le"), "é.patch": step(1, 2) });
  expect((await applyIn(project.dir, undefined, { change })).files.one).toBe("2\n");
  const nested = tempDir({ series: "sub\n", "sub/a.patch": step(1, 2) });
  await expect(applyIn(project.dir, undefined, { change: nested })).rejects.toThrow("names sub, which is a folder");
});

test("a diff behind a graph's bars or line numbers is refused, and prose about a hunk is not", async () => {
  const sender = repo({ f: "1\n", one: "1\n" }, { one: "2\n" }, { f: "2\n" });
  await expect(applyIn(project.dir, sender.git("log", "-p", "--graph"))).rejects.toThrow('has "| " before its lines');
  let number = 6;
  const listing = (HEADER + whole).replaceAll(/^(?=.)/gm, () => `${String(++number).padStart(6)}\t`);
  await expect(applyIn(project.dir, `${step(1, 2)}\nand\n${listing}`)).rejects.toThrow("Line 10 of The patch begins");
  const prose = "* @@ -1 +1 @@ is the fix\n* the rest stays\n\n";
  expect((await applyIn(project.dir, prose + step(1, 2))).verdict).toBe("applied");
});

test("a binary file whose content the diff leaves out is incomplete", async () => {
  const result = await applyTo({ blob: "\0a" }, gitDiff({ blob: "\0a" }, { blob: "\0b" }));
  expect(result.parts).toMatchObject([{ line: 0, status: "incomplete", reason: expect.stringContaining("--binary") }]);
});

test.each([
  ["b/../x", "leaves the tree"],
  ["../x", "leaves the tree"],
  ["/tmp/x", "is an absolute path"],
  ["b/.git/config", "is inside .git"],
  ["b/sub/.GIT/x", "is inside .git"],
  ["b/link/x", "through the symlink link"],
])("the path %s is refused", async (name, message) => {
  await expect(applyIn(project.dir, `--- /dev/null\n+++ ${name}\n@@ -0,0 +1 @@\n+x\n`)).rejects.toThrow(message);
});

test.each([
  ["is empty", "\n"],
  ['is an HTML page ("Sign in")', `<!DOCTYPE html>\n<title>Sign in</title><pre>\n${HEADER}${whole}</pre>`],
  ['has no diff, only 2 lines of text that begins "Looks good."', "Looks good.\n- one thing\n"],
  ["is a diff in the old form", "1c1\n< a\n---\n> b\n"],
  ["is a diff in the old form", `${HEADER}${whole}diff a/one b/one\n1c1\n< 1\n---\n> 2\n`],
  ["that the diff does not hold", `${HEADER}${whole}File a/one is a regular file while file b/one is a directory\n`],
  ["no file is named above it", whole],
  ["has come apart from its `diff --git` line", `${HEADER}${whole}new file mode 100755\n`],
  ["combined diff of a merge", "diff --cc f\n"],
  ["is a damaged gzip file", gzipSync(HEADER + whole).subarray(0, 20)],
  ["is over the limit for a patch", "\n".repeat(2_000_001)],
  ["is over the limit for a patch", gzipSync(Buffer.alloc(65 * 2 ** 20), { level: 1 })],
])("other input is refused with: %s", async (message, input) => {
  await expect(applyIn(project.dir, input)).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining(message),
  });
});
