import { expect } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { repo } from "../support/repo.ts";
import { testWith } from "../support/tools.ts";
import { countingCompiler, SOURCES, SYSTEMS, verdicts } from "./projects.ts";

for (const [name, { tool, files, args }] of Object.entries(SYSTEMS)) {
  testWith(tool)(`${name}: a change reaches units through headers, generators and precompiled headers`, async () => {
    const project = repo({ ...SOURCES, ...files, "include/deep.h": "", "include/pre.h": "" });
    project.write({ ...SOURCES, "table.txt": "8\n", "src/orphan.c": "int other;\n", "README.md": "More.\n" });
    const cc = countingCompiler();
    const { status, result } = await loadbearingJson(project.dir, ["isolate", ...args], { env: { CC: cc.path } });
    expect([status, result.verdict]).toEqual([0, "fixes"]);
    expect(verdicts(result)).toEqual({
      "README.md": "not-built",
      "include/deep.h": "load-bearing",
      "include/pre.h": "load-bearing",
      "src/orphan.c": "not-built",
      "table.txt": "changes-output",
    });
    expect(result.files[1].units).toMatchObject([
      { source: "src/twice.c", target: "one", without: "fail", with: "pass", failures: [{ unit: "src/twice.c" }] },
      { source: "src/twice.c", target: "two", without: "fail", with: "pass" },
    ]);
    expect(new Set(cc.take().compiled)).toEqual(new Set(["main.c", "table.c", "twice.c"]));
  });
}
