import { expect, test } from "vitest";
import { Workspace } from "@loadbearing/workspace";
import { SOURCES, SYSTEMS } from "../../../../test/isolate/projects.ts";
import { repo } from "../../../../test/support/repo.ts";
import { testWith } from "../../../../test/support/tools.ts";
import { Lab } from "../lab.ts";

async function withLab(dir: string, args: string[], work: (run: any) => Promise<void>) {
  const option = (name: string) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
  const commands = { configure: option("--configure"), build: option("--build") };
  const check = { name: "c", origin: "flags" as const, env: {}, testReports: [], inputs: [], ...commands };
  const workspace = await Workspace.open(dir);
  const lab = new Lab(workspace, [check], {});
  try {
    await work(async (rev: string, units?: string[]) =>
      lab.run({ check, revision: await workspace.commit(rev), label: rev, basis: "warm", units }),
    );
  } finally {
    await lab.close();
    await workspace.close();
  }
}

for (const [name, { tool, files, args }] of Object.entries(SYSTEMS)) {
  testWith(tool)(`${name}: a trial of units compiles them for every target, and says what they read`, async () => {
    const broken = { "include/deep.h": '#if SIDE == 2\n#include "missing.h"\n#endif\n#define DEEP 1\n' };
    const { dir } = repo({ ...SOURCES, ...files }, broken);
    await withLab(dir, args, async (run) => {
      const trial = await run("HEAD", ["src/twice.c", "src/table.c", "src/main.c", "src/orphan.c"]);
      expect(trial.outcome.failures).toMatchObject([{ unit: "src/twice.c", file: "include/deep.h", target: "two" }]);
      expect(trial).toMatchObject({
        basis: "cold",
        compiled: ["src/table.c", "src/main.c"],
        unbuilt: ["src/orphan.c"],
      });
      expect(trial.read).toEqual(expect.arrayContaining(["include/deep.h", "include/shared.h", "include/pre.h"]));
    });
  });

  testWith(tool)(`${name}: a failed build counts no stale object as compiled`, async () => {
    const { dir } = repo({ ...SOURCES, ...files }, { "gen.c": "#error no\n", "include/deep.h": "#error no\n" });
    await withLab(dir, args, async (run) => {
      expect((await run("HEAD~")).outcome.status).toBe("pass");
      const { compiled } = await run("HEAD");
      expect(compiled.filter((source: string) => source !== "src/main.c")).toEqual(["src/alone.c"]);
    });
  });
}

test("a check with no compile commands is told apart from a pass", async () => {
  await withLab(repo(SOURCES).dir, ["--build", "true"], async (run) => {
    expect((await run("HEAD", ["src/main.c"])).outcome).toMatchObject({ status: "unusable", fault: "no-commands" });
  });
});
