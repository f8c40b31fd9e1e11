import { expect } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { sh, testWith } from "../support/tools.ts";

testWith(
  "xz",
  "bzip2",
  "zstd",
)("tarballs of every packing are searched with no repository, down to the hunk", async () => {
  const names = ["lib-1.tar.gz", "lib-2.tar.bz2", "lib-3.tar.xz", "lib-4.tar.zst", "lib-5.tar"];
  const dir = tempDir();
  for (const [n, name] of names.entries()) {
    const source = tempDir({
      [`top${n}/Makefile`]: "all: a.o\n",
      [`top${n}/a.c`]: `int version = ${n};\n${"\n".repeat(10)}${n < 2 ? "int" : "gone_t"} x;\n`,
    });
    sh(source, `tar -caf ${dir}/${name} ${n === 1 ? "-C top1 ." : `top${n}`}`);
  }
  const { status, result } = await loadbearingJson(dir, ["bisect", "--hunks", "--releases", ...names]);
  expect(status).toBe(0);
  expect(result.culprits).toMatchObject([
    { commit: null, release: "lib-3.tar.xz", previousRelease: "lib-2.tar.bz2", parts: [{ file: "a.c", line: 12 }] },
  ]);
});
