import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { bin, loadbearing, loadbearingJson } from "../support/cli.ts";
import { fingerprint, tempDir, writeFiles } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { sh, testWith } from "../support/tools.ts";

/** A reviewer's clone, which has only the commits of `branch`, and a cache of its own. */
function cloneOf(dir: string, branch = "main") {
  const clone = tempDir();
  sh(clone, `git clone -q --no-local --single-branch --branch ${branch} ${dir} .`);
  const cache = tempDir();
  const replay = (file, args = ["--yes"], env = {}) =>
    loadbearingJson(clone, ["replay", file, ...args], { env: { LOADBEARING_CACHE_DIR: cache, ...env } });
  return { dir: clone, replay };
}

async function bundleOf(dir: string, args: string[], env = {}) {
  const file = join(tempDir(), "proof.tgz");
  const { result } = await loadbearingJson(dir, ["--bundle", file, ...args], { env });
  return { file, result };
}

describe("an uncommitted fix with a new test, a binary file, a rename and a carried change", () => {
  const marks = tempDir();
  let project, bundle;
  beforeAll(async () => {
    project = repo({ "value.c": "int value(void) { return missing; }\r\n", "old näme": "text\n", flags: "-bad\n" });
    project.write({ flags: "-O0\n" });
    const carry = join(tempDir({ "carry.patch": `${project.git("diff")}\n` }), "carry.patch");
    project.write({
      flags: "-bad\n",
      "value.c": "int value(void) { return 1; }\r\n",
      "tests/run.sh": "#!/bin/sh\ntest -z $BREAK",
      "table.bin": Buffer.from([0, 255, 10, 13, 0, 10, 200]),
      "old näme": null,
      "new näme": "text\n",
    });
    const check = ["--build", "cc $(cat flags) -c value.c", "--test", "tests/run.sh"];
    const launcher = ["--launcher", `echo >>${marks}/launched;`];
    bundle = await bundleOf(project.dir, ["prove", "--carry", carry, ...check, ...launcher]);
    writeFiles(marks, { launched: null });
  });

  test("without consent it shows every command, and not even the launcher runs", async () => {
    const { status, stderr, result } = await cloneOf(project.dir).replay(bundle.file, []);
    expect([status, result.error.message]).toEqual([2, expect.stringContaining("--yes")]);
    expect(stderr).toMatch(/launcher: +echo >>.*\n +build: +cc \$\(cat flags\) -c value.c\n +test: +tests\/run.sh\n/);
    expect(stderr).toContain("  table.bin\n");
    expect(existsSync(join(marks, "launched"))).toBe(false);
  });

  testWith("script")("on a terminal it asks, and only a yes is one", async () => {
    const { dir } = cloneOf(project.dir);
    const command = `${process.execPath} ${bin} replay ${bundle.file} --launcher ''`;
    const answer = (input) => execa("script", ["-qec", command, "/dev/null"], { cwd: dir, input, reject: false });
    expect(await answer("\n")).toMatchObject({ exitCode: 2, stdout: expect.stringContaining("Run them? [y/N]") });
    expect(await answer("y\n")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Reproduced") });
    expect(existsSync(join(marks, "launched"))).toBe(false);
  });

  test("it replays in another clone: the same trees, cold, never from the cache, and the clone is left alone", async () => {
    const clone = cloneOf(project.dir);
    const before = fingerprint(clone.dir);
    await clone.replay(bundle.file);
    const { status, result } = await clone.replay(bundle.file);
    const { trials, decisive } = bundle.result.evidence;
    const trees = new Set(trials.filter(({ number }) => decisive.includes(number)).map(({ tree }) => tree));
    expect([bundle.result.verdict, status, result.verdict]).toEqual(["proven", 0, "reproduced"]);
    expect(result.evidence.trials).toMatchObject([...trees].map((tree) => ({ tree, basis: "cold", cached: false })));
    expect(result.toolchainDifferences).toEqual([]);
    expect(fingerprint(clone.dir)).toEqual(before);
  });

  test("it shows what differs, the toolchain included", async () => {
    const cc = `#!/bin/sh\n[ "$1" = --version ] && echo "other cc 99.1" || exec ${sh(".", "command -v cc")} "$@"`;
    const env = { BREAK: "1", PATH: `${tempDir({ cc })}:${process.env.PATH}` };
    const { status, result } = await cloneOf(project.dir).replay(bundle.file, ["--yes"], env);
    expect([status, result.verdict]).toEqual([1, "differs"]);
    expect(result.comparisons.slice(0, 2)).toMatchObject([
      { verdict: "reproduced", recorded: "fail", replayed: "fail" },
      { verdict: "differs", recorded: "pass", replayed: "fail", unexpected: [{ kind: "exit", step: "test" }] },
    ]);
    expect(result.toolchainDifferences).toMatchObject([{ name: "cc", replayed: "other cc 99.1" }]);
  });

  testWith("clang")("another compiler's wording of the same error is no difference", async () => {
    const env = { PATH: `${tempDir({ cc: '#!/bin/sh\nexec clang "$@"' })}:${process.env.PATH}` };
    const { result } = await cloneOf(project.dir).replay(bundle.file, ["--yes"], env);
    expect([result.verdict, result.toolchainDifferences.length]).toEqual(["reproduced", 1]);
  });

  test("a clone of something else is told which commit it lacks", async () => {
    const { status, result } = await loadbearingJson(repo({ a: "" }).dir, ["replay", bundle.file, "--yes"]);
    expect([status, result.error.message]).toEqual([2, expect.stringContaining(project.git("rev-parse", "HEAD"))]);
  });
});

test("a commit that the reviewer never fetched replays, from a bundle made later of the saved result", async () => {
  const project = repo({ state: "broken\n" });
  project.git("switch", "-qc", "fix");
  project.commit({ state: "fixed\n" });
  const { stdout } = await loadbearingJson(project.dir, ["prove", "HEAD", "--test", "grep -q fixed state"]);
  const { file } = await bundleOf(tempDir({ "saved.json": stdout }), ["report", "saved.json"]);
  expect((await cloneOf(project.dir).replay(file)).result.verdict).toBe("reproduced");
});

test("a failure for another reason differs, and a check that cannot run decides nothing", async () => {
  const project = repo({ "a.c": "int a = NAME;\n" });
  const { file } = await bundleOf(project.dir, ["check", "--build", "$COMPILE -c a.c"], { COMPILE: "cc -DNAME=one" });
  const { replay } = cloneOf(project.dir);
  const other = await replay(file, ["--yes"], { COMPILE: "cc -DNAME=two" });
  expect([other.status, other.result.comparisons[0].replayed]).toEqual([1, "fail"]);
  expect(other.result.comparisons[0].missing[0].message).toContain("one");
  expect((await replay(file, ["--yes"], { COMPILE: "no-such-compiler" })).status).toBe(3);
});

test("secrets and the home folder are in no output, and a replay puts in the reviewer's own", async () => {
  const [ada, bob] = [1, 2].map(() => tempDir({ tool: '#!/bin/sh\necho "$0 $*"; test "$1" != unset_API_TOKEN' }));
  const secrets = ["from-the-shell", "from-the-config", "in-a-command"];
  const project = repo({
    state: `kept\nbroken in ${ada}\n`,
    "loadbearing.toml": `[check.default]
env = { DEPLOY_KEY = "from-the-config" }
test = "'${ada}/tool' from-the-shell && DB_PASSWORD=in-a-command printenv API_TOKEN DEPLOY_KEY DB_PASSWORD && grep -q fixed state"`,
  });
  project.write({ state: `kept\nfixed by ${ada}\n`, "key.bin": "\0from-the-shell\0" });
  const out = tempDir();
  const env = { HOME: ada, LOADBEARING_CACHE_DIR: join(ada, "cache"), API_TOKEN: secrets[0] };
  const files = ["markdown", "html", "junit", "bundle"].flatMap((format) => [`--${format}`, join(out, format)]);
  const { stdout } = await loadbearing(project.dir, ["prove", ...files], { env });
  const json = await loadbearing(project.dir, ["prove", "--json"], { env });
  const [markdown, html, junit, bundle] = files.filter((_, n) => n % 2 === 1).map((file) => readFileSync(file));
  // By then neither the environment nor the saved result tells what the secrets were.
  const later = ["report", "-", "--markdown", "-", "--bundle", "later"];
  const again = await loadbearing(out, later, { input: json.stdout, env: { ...env, API_TOKEN: "" } });
  expect(again.stdout).toContain("the test log</summary>");

  const plan = await loadbearing(project.dir, ["prove", "--plan", "--json"], { env });
  expect(plan.stdout).toContain("[hidden:DEPLOY_KEY]");

  const bundles = [bundle, readFileSync(join(out, "later"))].map((bytes) => gunzipSync(bytes));
  const outputs = [stdout, json.stdout, plan.stdout, again.stdout, markdown, html, junit, ...bundles].map(String);
  expect(outputs.map((text) => [ada, ...secrets].filter((value) => text.includes(value)))).toEqual(
    outputs.map(() => []),
  );
  expect(stdout).toMatch(/Log: ~\/cache\/logs\//);
  expect(String(markdown)).toContain("\n~/tool [hidden:API_TOKEN]\n");

  const { replay } = cloneOf(project.dir);
  const lacking = await replay(join(out, "bundle"), ["--yes"], { HOME: bob });
  expect([lacking.status, lacking.result.reason]).toEqual([3, expect.stringContaining("API_TOKEN")]);
  const having = await replay(join(out, "bundle"), ["--yes"], { HOME: bob, API_TOKEN: "the-reviewers-own" });
  expect(having.result.verdict).toBe("reproduced");
  expect(having.stderr).toContain("[hidden:API_TOKEN] becomes your $API_TOKEN.");
  expect(having.stdout + having.stderr).not.toContain("the-reviewers-own");
});

test("a bisection replays with the files that it kept from the bad end", async () => {
  const project = repo({ state: "fine\n" }, { state: "broken\n" }, { "new.sh": "#!/bin/sh\ngrep -q fine state" });
  const { file } = await bundleOf(project.dir, [
    "bisect",
    "--good",
    "HEAD~2",
    "--keep",
    "new.sh",
    "--test",
    "./new.sh",
  ]);
  const { result, stderr } = await cloneOf(project.dir).replay(file);
  expect([result.verdict, stderr]).toEqual([
    "reproduced",
    expect.stringContaining("1 file before it builds\n  new.sh"),
  ]);
});

test("a search through tarballs replays beside the same tarballs, and no others", async () => {
  const dir = tempDir({ "1/p/state": "fine\n", "2/p/state": "broken\n", "2/p/other": "\n" });
  sh(dir, "for n in 1 2; do tar czf p-$n.tgz -C $n p; done");
  const releases = ["--releases", join(dir, "p-1.tgz"), join(dir, "p-2.tgz")];
  const { file } = await bundleOf(dir, ["bisect", "--hunks", "--test", "grep -q fine state", ...releases]);
  const elsewhere = tempDir();
  const replay = async () => (await loadbearingJson(elsewhere, ["replay", file, "--yes"])).result;
  sh(elsewhere, `mv ${dir}/p-1.tgz .; mv ${dir}/p-2.tgz genuine`);
  expect((await replay()).error.message).toContain("in a folder with p-2.tgz");
  sh(elsewhere, "cp p-1.tgz p-2.tgz");
  expect((await replay()).error.message).toContain("p-2.tgz here does not hold");
  sh(elsewhere, "mv genuine p-2.tgz");
  expect((await replay()).verdict).toBe("reproduced");
});
