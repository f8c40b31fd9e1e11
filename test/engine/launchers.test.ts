import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { isRunning, pidIn, until } from "../support/processes.ts";
import { repo } from "../support/repo.ts";
import { testWith } from "../support/tools.ts";

const SYSTEM =
  "--ro-bind /usr /usr --ro-bind /etc /etc --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64";
const container = (mount) =>
  `bwrap --unshare-all --die-with-parent --clearenv --setenv PATH /usr/bin ${SYSTEM} --proc /proc --dev /dev --tmpfs /tmp ${mount}`;

function launcherScript(body) {
  const dir = tempDir({ launch: `#!/bin/sh\ncd "$(dirname "$0")"\n${body}\n` });
  return { dir, launcher: join(dir, "launch") };
}

testWith("bwrap")(
  "in a container that has only {dir}, a fix is proven, with the check's variables and git describe",
  async () => {
    const project = repo({ "a.c": "int main(void) { return oops; }\n" });
    project.git("tag", "-a", "-m", "One", "v1");
    project.commit({ "a.c": "int main(void) { return 0; }\n" });
    project.write({
      "loadbearing.toml": `[check.box]
      launcher = "${container("--bind {dir} {dir}")}"
      env = { WORD = "it's $5" }
      build = "cc a.c"
      test = '''./a.out && test "$WORD" = "it's \\$5" && test ! -e ${project.dir.slice(0, -1)}? && test "$(git describe)" = v1'''`,
    });
    const { result } = await loadbearingJson(project.dir, ["prove", "HEAD"]);
    expect(result).toMatchObject({ verdict: "proven", fixed: [{ kind: "compile", file: "a.c" }] });
  },
);

for (const [flag, mount, words] of [
  ["--launcher", "", "cannot see"],
  ["--test-launcher", "", "cannot see"],
  ["--launcher", "--ro-bind {dir} {dir}", "cannot write to"],
]) {
  testWith("bwrap")(`a ${flag} that ${words} the scratch folder is refused before any build`, async () => {
    const built = join(tempDir(), "built");
    const flags = ["--build", `echo >${built}`, "--test", "true", flag, container(mount)];
    const { status, result } = await loadbearingJson(repo({ a: "" }).dir, ["check", ...flags]);
    expect([status, existsSync(built)]).toEqual([2, false]);
    expect(result.error.message).toMatch(new RegExp(`${words} the scratch folder.*needs shared storage`));
  });
}

test("each launcher gets its own steps, and the tools are those behind it", async () => {
  const tools = tempDir({ make: "#!/bin/sh\necho GNU Make 0.1 on $PLACE\ntest $PLACE = farm\n" });
  const flags = ["--build", "make", "--test", 'test "$PLACE" = "gpu $PWD"'];
  const launchers = ["--launcher", `env PLACE=farm PATH=${tools}:"$PATH"`, "--test-launcher", "env 'PLACE=gpu {dir}'"];
  const env = { LOADBEARING_CACHE_DIR: join(tempDir(), "it's a cache") };
  const { result } = await loadbearingJson(repo({ a: "" }).dir, ["check", ...flags, ...launchers], { env });
  expect(result.verdict).toBe("pass");
  expect(result.evidence.toolchain).toContainEqual({ name: "make", version: "GNU Make 0.1 on farm" });
});

test("a launcher that always fails gives inconclusive, never red", async () => {
  const { launcher } = launcherScript("echo 'Unable to find image' >&2; exit 1");
  const { status, result } = await loadbearingJson(repo({ a: "" }).dir, [
    "check",
    "--test",
    "false",
    "--launcher",
    launcher,
  ]);
  expect([status, result.verdict, result.failures]).toEqual([3, "inconclusive", []]);
  expect(result.reason).toContain("Unable to find image");
});

test("a launcher that fails every other time, or is slow to start, changes no verdict", async () => {
  const { launcher } = launcherScript('if rm flip 2>/dev/null; then exec "$@"; fi; : >flip; exit 1');
  const flags = ["--test", "true", "--timeout", "2", "--launcher", launcher, "--test-launcher", `sleep 2.5; env`];
  expect((await loadbearingJson(repo({ a: "" }).dir, ["check", "--build", "true", ...flags])).result.verdict).toBe(
    "pass",
  );
});

test("after a node is lost in the middle of a build, the trial starts over without the half-written object", async () => {
  const { dir, launcher } = launcherScript('export NODE_PID=$$; exec "$@"');
  const build = `test -e a.o && exit 1; echo half >a.o; if mkdir ${dir}/lost; then kill -9 $NODE_PID; sleep 60; fi`;
  const { result } = await loadbearingJson(repo({ a: "" }).dir, ["check", "--build", build, "--launcher", launcher]);
  expect([result.verdict, existsSync(join(dir, "lost"))]).toEqual(["pass", true]);
});

test("a hang is ended even where, as over ssh, no signal of ours reaches it", async () => {
  // The far side is a process that we did not start: it takes one command at a time from a pipe.
  const { dir, launcher } = launcherScript('echo "$*" >request; cat reply');
  await execa("mkfifo", ["request", "reply"], { cwd: dir });
  const farSide = execa("sh", ["-c", 'for _ in 1 2; do read -r line <request; sh -c "$line" >reply; done'], {
    cwd: dir,
  });
  const flags = ["--test", `echo $$ >${dir}/pid; exec sleep 600`, "--timeout", "1", "--launcher", launcher];
  const { result } = await loadbearingJson(repo({ a: "" }).dir, ["check", ...flags]);
  expect(result.failures).toMatchObject([{ kind: "timeout" }]);
  const pid = await pidIn(join(dir, "pid"));
  await until(() => !isRunning(pid));
  await farSide.catch(() => {});
  expect(readFileSync(join(dir, "pid"), "utf8")).toBe(`${pid}\n`);
});

test("a launcher that ends with a newline, as a TOML block does, still gets the step", async () => {
  const { dir } = repo({
    "loadbearing.toml": `[check.a]\ntest = 'test "$PLACE" = farm'\nlauncher = """\nenv -i PLACE=farm\n"""\n`,
  });
  expect((await loadbearingJson(dir, ["check"])).result.verdict).toBe("pass");
});
