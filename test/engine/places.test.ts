import { cpSync, existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin, loadbearingJson } from "../support/cli.ts";
import { fingerprint, tempDir } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { sh, testWith } from "../support/tools.ts";

const PROVE = ["prove", "--build", "./build.sh"];
const PROVEN = {
  verdict: "proven",
  fixed: [{ kind: "compile", file: "src/a.c" }],
  parts: [{ file: "src/a.c", verdict: "load-bearing" }],
};
const FIX = { "src/a.c": "int a = 1;\n" };

/** Its build resets whatever repository it finds itself in, and its fix is not committed. */
function fixedProject() {
  const project = repo({
    "build.sh": "#!/bin/sh\ncc -c src/a.c && git reset -q --hard && git tag -f built\n",
    "src/a.c": "int a = oops;\n",
  });
  project.write(FIX);
  return project;
}

async function expectProvenUntouched(dir, cwd, options = {}) {
  const before = fingerprint(dir);
  expect((await loadbearingJson(cwd, PROVE, options)).result).toMatchObject(PROVEN);
  expect(fingerprint(dir)).toEqual(before);
}

test("from a subfolder of a path with spaces", async () => {
  const dir = join(tempDir(), "my  project's (copy)");
  renameSync(fixedProject().dir, dir);
  await expectProvenUntouched(dir, join(dir, "src"));
});

test("from a linked worktree", async () => {
  const project = fixedProject();
  project.git("worktree", "add", "--detach", "linked");
  project.write({ "src/a.c": "int main_checkout = oops;\n", "linked/src/a.c": FIX["src/a.c"] });
  await expectProvenUntouched(project.dir, join(project.dir, "linked"));
});

test("from a git hook", () => {
  const project = fixedProject();
  const out = join(tempDir(), "result.json");
  const command = `${process.execPath} ${bin} ${PROVE.join(" ")} --json >${out}`;
  project.write({ ".git/hooks/pre-commit": `#!/bin/sh\nexport GIT_DIR="$PWD/.git"\n${command}\n` });
  project.git("commit", "-am", "Fix");
  expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject(PROVEN);
  expect([project.git("tag"), project.git("show", "HEAD:src/a.c")]).toEqual(["", "int a = 1;"]);
});

test("under a hostile global git config and a foreign locale", async () => {
  const home = tempDir({
    "hooks/post-index-change": '#!/bin/sh\ncase $PWD in */checkout) ;; *) touch "$HOME/fired" ;; esac\n',
  });
  const config = `[core]\nautocrlf=true\nhooksPath=${home}/hooks\nquotePath=false\n[diff]\nnoprefix=true\nexternal=false\ninterHunkContext=99
    [color]\nui=always\n[apply]\nwhitespace=fix\n[commit]\ngpgsign=true\n[init]\ntemplateDir=${home}\n`;
  const env = {
    HOME: home,
    GIT_CONFIG_GLOBAL: join(tempDir({ config }), "config"),
    GIT_DIFF_OPTS: "-u0",
    LANGUAGE: "fr",
    LC_ALL: "C.UTF-8",
  };
  const project = fixedProject();
  await expectProvenUntouched(project.dir, project.dir, { env });
  expect(existsSync(join(home, "fired"))).toBe(false);
});

testWith("root")(
  "as a user who is not root, in a read-only repository, with a build that leaves read-only folders",
  async () => {
    const nobody = 65534;
    const project = fixedProject();
    const home = tempDir();
    cpSync(dirname(dirname(bin)), join(home, "package"), { recursive: true, dereference: true });
    cpSync(process.execPath, join(home, "node"));
    sh("/", `chown -R ${nobody} ${home} ${project.dir}; chmod -R a-w ${project.dir}`);
    const args = [
      join(home, "package/dist/bin.js"),
      "prove",
      "--json",
      "--build",
      "mkdir -p locked/in; chmod a-w locked; ./build.sh",
    ];
    const env = { PATH: "/usr/bin:/bin", HOME: home };
    const { stdout } = await execa(join(home, "node"), args, {
      cwd: project.dir,
      uid: nobody,
      gid: nobody,
      env,
      extendEnv: false,
    });
    expect(JSON.parse(stdout)).toMatchObject(PROVEN);
    expect(existsSync(join(home, ".cache/loadbearing/trials"))).toBe(true);
  },
);
