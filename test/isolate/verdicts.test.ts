import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import type { Files } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { testWith } from "../support/tools.ts";
import { countingCompiler, verdicts } from "./projects.ts";

const makefile = (flags = "", link = "") =>
  `CFLAGS = -Iinclude ${flags}\napp: $(patsubst %.c,%.o,$(sort $(wildcard src/*.c)))\n\t$(CC) -o $@ $^ ${link}\n`;
const MAIN = { "src/main.c": "int main(void) { return 0; }\n" };

/** Isolates `change` as uncommitted work on a project that plain make builds. */
async function isolate(base: Files, change: Files, args: string[] = [], env = {}) {
  const project = repo({ Makefile: makefile(), ...MAIN, ...base });
  project.write(change);
  const run = (...more: string[]) =>
    loadbearingJson(project.dir, ["isolate", "--build", "make", ...args, ...more], { env });
  return { ...(await run()), run };
}

test("no unit out of reach is compiled or even preprocessed, and a second run compiles nothing", async () => {
  const cc = countingCompiler();
  const units = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [`src/u${n}.c`, `#include <stdio.h>\nint u${n}(void) { return ${n}; }\n`]),
  );
  const base = { ...units, "include/h.h": "#define H 1\n", "src/h.c": '#include "h.h"\nint h(void) { return H; }\n' };
  const change = { "include/h.h": "#define H 2\n", "src/u3.c": "int u3(void) { return 4; }\n" };
  const { result, run } = await isolate(base, change, [], { CC: cc.path });
  expect(result).toMatchObject({ verdict: "compiles", checks: [{ totalUnits: 32 }] });
  const { compiled, preprocessed } = cc.take();
  expect(new Set([...compiled, ...preprocessed])).toEqual(new Set(["h.c", "u3.c"]));
  expect(compiled).toHaveLength(5); // Both sides of both, and one control.

  expect((await run()).result.files).toEqual(result.files);
  expect(cc.take()).toEqual({ compiled: [], preprocessed: [] });
});

for (const [compiler, flags] of [
  ["cc", "-g -O1 -flto"],
  ["clang", "-g"],
] as const) {
  testWith(compiler)(
    `${compiler} ${flags}: shifted lines and the time change nothing, and a constant does`,
    async () => {
      const body = (n: number) =>
        `#include <assert.h>\nconst char *f${n}(int x) { assert(x > ${n}); return __TIME__; }\n`;
      const pasted =
        "#define A(a, b) a##b\n#define B(a, b) A(a, b)\nint g(void) {\nint B(v, __LINE__) = 1;\nint B(v, __LINE__) = 2;\nreturn __LINE__; }\n";
      const { result } = await isolate(
        { Makefile: makefile(flags), "src/a.c": body(1), "src/b.c": body(2), "src/c.c": body(3), "src/d.c": pasted },
        {
          "src/a.c": `// Why.\n${body(1)}`,
          "src/b.c": `int unused(void);\n${body(2)}`,
          "src/c.c": body(3).replace("> 3", "> 4"),
          "src/d.c": `int unused(void);\n${pasted}`,
        },
        [],
        { CC: compiler },
      );
      expect(Object.values(verdicts(result))).toEqual(["no-effect", "no-effect", "changes-output", "no-effect"]);
    },
  );
}

test("a compiler that never repeats itself proves no difference", async () => {
  const wrapper = { "cc.sh": 'cc "$@" || exit; for last; do :; done; case $last in *.o) echo $$ >> "$last";; esac\n' };
  const { status, result } = await isolate(wrapper, { "src/main.c": `int unused(void);\n${MAIN["src/main.c"]}` }, [], {
    CC: "sh cc.sh",
  });
  expect([status, result.verdict, result.files[0].units[0].object]).toEqual([3, "inconclusive", "unknown"]);
});

test("a link command, or a file that it names, refutes --expect-untouched", async () => {
  const base = { Makefile: makefile("", "-Wl,--version-script=app.map"), "app.map": "{ local: *; };\n" };
  for (const change of [
    { Makefile: `${base.Makefile.trimEnd()} -lm\n` },
    { "app.map": "{ global: *; };\n" },
  ] as Files[]) {
    const { status, result } = await isolate(base, change, ["--expect-untouched"]);
    expect([status, result.verdict, result.files[0].verdict]).toEqual([1, "compiles", "changes-output"]);
  }
});

test("a version stamp from git describe --dirty is no change", async () => {
  const base = { Makefile: makefile(`-DV='"$(shell git describe --always --dirty)"'`), "src/v.c": "char v[] = V;\n" };
  expect((await isolate(base, { "README.md": "New.\n" })).result.verdict).toBe("untouched");
});

test("a flag that differs on every configuring proves no difference", async () => {
  const base = { Makefile: makefile("-DV=$(shell date +1%N)"), "src/v.c": "long v = V;\n" };
  expect((await isolate(base, { "README.md": "New.\n" })).result.verdict).toBe("inconclusive");
});

test("a makefile that make cannot read breaks the build", async () => {
  const { status, result } = await isolate({}, { Makefile: "no rule here\n" });
  expect([status, result.verdict, result.files[0].verdict]).toEqual([1, "fails-with", "breaks"]);
});

test("a source that the makefile lists by its object is needed, and one that is not there breaks the build", async () => {
  const listing = (objects: string) => ({ Makefile: `app: src/main.o ${objects}\n\t$(CC) -o $@ $^\n` });
  const added = await isolate(listing(""), { ...listing("src/new.o"), "src/new.c": "int n;\n" });
  expect(verdicts(added.result)).toEqual({ Makefile: "changes-output", "src/new.c": "load-bearing" });
  const forgotten = await isolate(listing(""), listing("src/new.o"));
  expect([forgotten.result.verdict, verdicts(forgotten.result)]).toEqual(["fails-with", { Makefile: "breaks" }]);
  const deleted = await isolate({ ...listing("src/old.o"), "src/old.c": "int o;\n" }, { "src/old.c": null });
  expect([deleted.result.verdict, verdicts(deleted.result)]).toEqual(["fails-with", { "src/old.c": "breaks" }]);
});

test("a source that only gains the executable bit is still built", async () => {
  const project = repo({ Makefile: makefile(), ...MAIN });
  chmodSync(join(project.dir, "src/main.c"), 0o755);
  const { result } = await loadbearingJson(project.dir, ["isolate", "--build", "make"]);
  expect([result.verdict, verdicts(result)]).toEqual(["untouched", { "src/main.c": "no-effect" }]);
});

test("a compiled-out hunk, a header behind a dead #include and another step's input are each said to be so", async () => {
  const source = (n: number) => `#ifdef OTHER\n#include "dead.h"\nint x = ${n};\n#endif\nint a;\n`;
  const { status, result } = await isolate(
    {
      Makefile: `all: app out.bin\n${makefile()}out.bin: in.dat\n\tcp $< $@\n`,
      "src/a.c": source(1),
      "include/dead.h": "",
      "in.dat": "1",
    },
    { "src/a.c": source(2), "include/dead.h": "#error\n", "in.dat": "2" },
  );
  expect([status, result.verdict]).toEqual([3, "inconclusive"]);
  expect(result.files).toMatchObject([
    { file: "in.dat", verdict: "inconclusive", reason: expect.stringContaining("out.bin") },
    { file: "include/dead.h", verdict: "not-built" },
    { file: "src/a.c", verdict: "no-effect", compiledOut: [3] },
  ]);
});

test("a header that only a script compiles is not called unbuilt", async () => {
  const base = {
    Makefile: `all: app k.bin\n${makefile()}k.bin: k.cu\n\tsh gpu.sh $<\n`,
    "k.cu": '#include "k.cuh"\n',
    "include/k.cuh": "",
  };
  const { result } = await isolate(base, { "include/k.cuh": "#error\n" });
  expect(result.files).toMatchObject([
    { verdict: "inconclusive", reason: expect.stringContaining("k.cu may include it") },
  ]);
});

test("blame goes to the file that breaks a unit, and not to one beside it", async () => {
  const { status, result } = await isolate(
    {
      "src/a.c": '#include "missing.h"\n#include "one.h"\n',
      "src/b.c": '#include "two.h"\nint b = TWO;\n',
      "include/one.h": "",
      "include/two.h": "#define TWO 2\n",
    },
    { "include/one.h": "int one;\n", "include/two.h": "", "src/new.c": "int broken = ;\n" },
  );
  expect([status, result.verdict]).toEqual([1, "fails-with"]);
  expect(verdicts(result)).toEqual({
    "include/one.h": "inconclusive",
    "include/two.h": "breaks",
    "src/new.c": "breaks",
  });
  expect(result.files[0].units).toMatchObject([{ source: "src/a.c", without: "fail", with: "fail" }]);
});

test("files that no plain #include names still reach their units", async () => {
  const { result } = await isolate(
    {
      "src/asks.c": '#if __has_include("extra.h")\nint extra = 1;\n#endif\n',
      "src/computed.c": '#define NAME "named.h"\n#include NAME\n',
      "src/embeds.c": '__asm__(".incbin \\"blob.bin\\"");\n',
      "src/system.c": "#include <stdio.h>\n",
      "include/named.h": "int named = 1;\n",
      "blob.bin": "1",
    },
    {
      "include/extra.h": "",
      "include/named.h": "int named = 2;\n",
      "blob.bin": "2",
      "include/stdarg.h": "#include_next <stdarg.h>\n__attribute__((weak)) int shadowed = 1;\n",
    },
  );
  expect(result.files.map(({ verdict, units }: any) => `${verdict} ${units.map(({ source }: any) => source)}`)).toEqual(
    [
      "changes-output src/embeds.c",
      "changes-output src/asks.c",
      "changes-output src/computed.c",
      "changes-output src/system.c",
    ],
  );
});

test("--max-units says what it left out, and proves nothing untouched", async () => {
  const units = Object.fromEntries(["a", "b", "c"].map((name) => [`src/${name}.c`, '#include "h.h"\n']));
  const { status, result } = await isolate({ ...units, "include/h.h": "" }, { "include/h.h": "// Why.\n" }, [
    "--max-units",
    "1",
  ]);
  expect([status, result.verdict, result.files[0].units.length]).toEqual([3, "inconclusive", 1]);
  expect(result.checks[0].leftOut.map(({ source }: any) => source)).toEqual(["src/b.c", "src/c.c"]);
});

test("a project that does not configure, or has no compile commands, is told what to do", async () => {
  const failing = await isolate({}, { "src/main.c": "" }, ["--configure", "echo no such SDK; exit 1"]);
  expect(failing.status).toBe(2);
  expect(failing.result.error.message).toMatch(/no such SDK.*--compile-commands/s);
  const none = await failing.run("--configure", "true", "--build", "true");
  expect(none.result.error.message).toMatch(/no compile commands.*--compile-commands/s);
});

testWith("nvcc")("nvcc: a header that only the device pass reads is reached", async () => {
  const kernel = '#ifdef __CUDA_ARCH__\n#include "device.h"\n__device__ int d() { return D; }\n#endif\n';
  const { result } = await isolate(
    { Makefile: "k.o: k.cu\n\tnvcc -Iinclude -dc $< -o $@\n", "k.cu": kernel, "include/device.h": "#define D 1\n" },
    { "include/device.h": "#define D 2\n" },
  );
  expect(result.files).toMatchObject([{ verdict: "changes-output", units: [{ source: "k.cu", object: "differs" }] }]);
});
