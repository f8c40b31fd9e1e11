import { existsSync } from "node:fs";
import { symbolsList, UsageError } from "@loadbearing/api";
import { beforeAll, describe, expect, test } from "vitest";
import { loadbearing } from "../support/cli.ts";
import { writeFiles } from "../support/files.ts";
import { sh, testWith } from "../support/tools.ts";
import { built, names, refusal, symbols } from "./support.ts";

const SOURCES = {
  "one.cpp": `template <int N> int sized() { return N; }
    template int sized<2>(); template int sized<10>(); extern template int sized<3>();
    template <class T> struct Box { T get() { return T(); } }; template struct Box<char>;
    inline int everywhere() { static int calls; return ++calls; }
    namespace lib { int open(char const *) { return everywhere() + sized<3>(); } }
    extern "C" { int table[4] = {1}; int twice() { return 1; } int abort(); int stop() { return abort(); } }`,
  "two.cpp": `template <int N> int sized() { return N; } template int sized<2>();
    inline int everywhere() { static int calls; return ++calls; }
    static int debug_only() { return everywhere(); }
    extern "C" int twice() { return debug_only(); }`,
  "new.cpp": `namespace lib { int open(char const *, int) { return 0; } } extern "C" { int table[8] = {1}; }`,
  "notes.txt": "not an object\n",
};

let dir: string;
beforeAll(() => {
  dir = built(
    SOURCES,
    "c++ -c -fPIC -fno-builtin *.cpp; ar rc lib.a one.o two.o; ar rc libone.a one.o; ar rc libnew.a new.o; ar rc mixed.a one.o notes.txt",
  );
});

describe("list", () => {
  for (const library of ["libc.a", "libstdc++.a"]) {
    const path = sh(".", `c++ -print-file-name=${library}`);
    testWith(existsSync(path) ? "nm" : `/${library}`)(`gives nm's own rows for ${library}`, async () => {
      const rowsOf = (flags: string) =>
        sh(dir, `LC_ALL=C nm -A ${flags} ${path} 2>/dev/null`)
          .split("\n")
          .flatMap((line) => /^[^:]+:([^:]+):[0-9a-f ]{16} (.) (.*)/.exec(line)?.slice(1).join(" ") ?? [])
          .sort();
      const { symbols: rows } = await symbols(dir, "list", path);
      expect(rows.length).toBeGreaterThan(5000);
      for (const [field, flags] of [
        ["name", ""],
        ["demangled", "-C"],
      ] as const) {
        expect(rows.map((row) => `${row.member} ${row.type} ${row[field]}${row.version ?? ""}`).sort()).toEqual(
          rowsOf(flags),
        );
      }
    });
  }

  test("a match finds either name, and the instances that are defined", async () => {
    const result = await symbols(dir, "list", "lib.a", "--match", "sized<");
    expect(result.instances).toEqual([{ template: "sized", arguments: ["2", "10"] }]);
    expect(result.symbols.filter(({ type }) => type === "U")).toEqual([
      { file: "lib.a", member: "one.o", index: 0, type: "U", name: "_Z5sizedILi3EEiv", demangled: "int sized<3>()" },
    ]);
    expect(names((await symbols(dir, "list", "one.o", "--match", "ILi10E")).symbols)).toEqual(["int sized<10>()"]);
    expect(await symbols(dir, "list", "one.o", "--match", "char")).toMatchObject({
      symbols: [{ member: null, demangled: "Box<char>::get()" }, { demangled: "lib::open(char const*)" }],
      instances: [{ template: "Box", arguments: ["char"] }],
    });
    const { stdout } = await loadbearing(dir, ["symbols", "list", "lib.a", "--match", "sized<3>"]);
    expect(stdout).toMatch(/^1 symbol in lib.a with "sized<3>": 1 U.\n[^]*one.o +U +int sized<3>\(\)/);
  });

  test("a stripped library shows its dynamic table, with versions set apart", async () => {
    writeFiles(dir, { "v1.map": "V1 { global: *; };" });
    sh(dir, "c++ -shared -s -o libv1.so one.o -Wl,--version-script=v1.map");
    expect((await symbols(dir, "list", "libv1.so", "--match", "open(char const*)")).symbols).toMatchObject([
      { type: "T", name: "_ZN3lib4openEPKc", version: "@@V1" },
    ]);
  });

  test("a member that no tool reads is unknown, and its neighbours are read", async () => {
    sh(dir, "mkdir -p cut; head -c 300 one.o >cut/two.o; ar qc cut.a cut/two.o two.o");
    const result = await symbols(dir, "list", "mixed.a", "cut.a", "--match", "twice");
    expect(result.symbols).toMatchObject([{ file: "mixed.a" }, { file: "cut.a", index: 1 }]);
    expect(result.unknown).toMatchObject([{ member: "notes.txt" }, { member: "two.o" }]);
  });

  testWith(
    "gcc",
    "clang",
    "llvm-nm",
  )("each member gets an nm that can read it", async () => {
    sh(
      dir,
      "gcc -flto -c two.cpp -o gcc.o; clang -flto -c two.cpp -o clang.o; clang -w -target arm64-apple-macos11 -c two.cpp -o mac.o; clang -target aarch64-linux-gnu -c two.cpp -o arm.o",
    );
    sh(dir, "llvm-ar --format=gnu rcS all.a two.o gcc.o clang.o mac.o arm.o");
    const result = await symbols(dir, "list", "all.a", "--match", "twice");
    expect(result.symbols.map(({ member, type, demangled }) => `${member} ${type} ${demangled}`)).toEqual(
      ["two.o", "gcc.o", "clang.o", "mac.o", "arm.o"].map((member) => `${member} T twice`),
    );
    expect((await symbols(dir, "list", "all.a", "--nm", "llvm-nm")).unknown).toMatchObject([
      { member: "gcc.o", reason: expect.stringContaining("GCC LTO") },
    ]);
  });

  test.each([
    [": >bad", "bad is an empty file"],
    ["cp notes.txt bad", "bad is a text file"],
    ["echo 'GROUP ( libm-2.36.a libmvec.a )' >bad", "bad is a linker script that stands for libm-2.36.a libmvec.a"],
    ["head -c -100 lib.a >bad", "bad is a truncated archive: it ends after 1 whole member"],
    ["head -c -$(( $(wc -c <two.o) + 60 )) lib.a >bad", "bad is a truncated archive"],
    ["head -c 200 one.o >bad", "bad is a truncated ELF file"],
    ["echo '# libx.la - a libtool library file' >bad", "files that are under .libs/"],
    ["gzip <lib.a >bad", "bad is a compressed file"],
    ["head -c 99 /dev/zero >bad", "bad is not an archive or an object"],
    ["ln -sf nowhere bad", "bad is a symbolic link that leads to no file"],
    ["rm bad", "There is no file bad."],
  ])("after `%s`, it says what the file is", async (script, message) => {
    sh(dir, script);
    const error = await symbolsList({ cwd: dir, files: ["bad"] }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(message);
  });

  test("a misspelt file gets the nearest names", async () => {
    expect(await refusal(dir, "list", "libonr.a", "--no-cache")).toContain("Did you mean libone.a");
  });
});

describe("diff", () => {
  test("added, removed and changed definitions", async () => {
    const result = await symbols(dir, "diff", "libone.a", "libnew.a");
    expect(result).toMatchObject({ status: 1, changed: [{ name: "table", old: { size: 16 }, new: { size: 32 } }] });
    expect(names(result.added)).toEqual(["lib::open(char const*, int)"]);
    expect(names(result.removed)).toContain("lib::open(char const*)");
    expect(await symbols(dir, "diff", "one.o", "libone.a")).toMatchObject({
      status: 0,
      added: [],
      removed: [],
      changed: [],
    });
  });

  test("gaining a version removes nothing, and changing one does", async () => {
    writeFiles(dir, { "a.map": "V1 { global: *; };", "b.map": "V2 { global: *; };" });
    sh(
      dir,
      "cc -shared -o plain.so new.o; for v in a b; do cc -shared -s -o $v.so new.o -Wl,--version-script=$v.map; done",
    );
    expect(await symbols(dir, "diff", "plain.so", "a.so")).toMatchObject({ status: 0, added: [], removed: [] });
    expect(await symbols(dir, "diff", "a.so", "b.so")).toMatchObject({
      status: 1,
      removed: [{ version: "@@V1" }, { name: "table" }],
    });
  });

  test("what an unread member may hold is not called removed", async () => {
    expect(await symbols(dir, "diff", "libnew.a", "mixed.a")).toMatchObject({ status: 3, verdict: "inconclusive" });
  });
});

describe("audit", () => {
  test("only strong definitions clash, and unresolved references are no finding", async () => {
    expect(await symbols(dir, "audit", "lib.a")).toMatchObject({
      status: 1,
      duplicates: [{ name: "twice", members: ["one.o", "two.o"] }],
      unresolved: [{ demangled: "int sized<3>()", members: ["one.o"] }, { name: "abort" }],
    });
    expect(await symbols(dir, "audit", "libone.a", "./libone.a")).toMatchObject({ status: 0, verdict: "clean" });
  });

  test("rules take whole names, with or without parameters, and wildcards", async () => {
    const rules = [
      ["require", "lib::open", "holds"],
      ["require", "lib::open(char const *)", "holds"],
      ["require", "_ZN3lib4openEPKc", "holds"],
      ["require", "sized<10>", "holds"],
      ["require", "int sized<2>()", "holds"],
      ["require", "open", "broken"],
      ["require", "lib::open(int)", "broken"],
      ["require", "sized<3>", "broken"],
      ["require", "debug_only", "broken"],
      ["forbid", "abort", "broken"],
      ["forbid", "debug_*", "broken"],
      ["forbid", "abor", "holds"],
      ["forbid", "a.ort", "holds"],
      ["resolved", "sized<*>", "broken"],
      ["resolved", "lib::*", "holds"],
    ];
    const result = await symbols(dir, "audit", "lib.a", ...rules.flatMap(([rule, text]) => [`--${rule}`, text!]));
    expect(result.rules.map(({ rule, text, verdict }) => [rule, text, verdict])).toEqual(rules);
    expect((await symbols(dir, "audit", "libone.a", "--forbid", "abort")).status).toBe(1);
  });

  test("a rule is not escaped by a template's arguments or a method's const", async () => {
    const source =
      "struct Box { int get(int) const; }; template <int N> int fit(); int f(Box b) { return b.get(1) + fit<2>(); }";
    const rules = ["--forbid", "Box::get(int)", "--resolved", "fit", "--forbid", "Box::get(long)"];
    const result = await symbols(built({ "a.cpp": source }, "c++ -c a.cpp"), "audit", "a.o", ...rules);
    expect(Object.fromEntries(result.rules.map(({ text, verdict }) => [text, verdict]))).toEqual({
      "Box::get(int)": "broken",
      fit: "broken",
      "Box::get(long)": "holds",
    });
  });

  test("an unread member leaves a rule undecided", async () => {
    expect(await symbols(dir, "audit", "mixed.a", "--require", "absent")).toMatchObject({
      status: 3,
      rules: [{ verdict: "inconclusive" }],
    });
  });
});

describe.each([
  ["Mach-O", "x86_64-apple-macos11", "darwin"],
  ["COFF", "x86_64-pc-windows-msvc", "gnu"],
])("%s archives", (_, target, format) => {
  testWith(
    "clang",
    "llvm-ar",
    "llvm-objdump",
  )("are listed, compared and audited", async () => {
    const script = `clang -w -fno-builtin -ffunction-sections -target ${target} -c one.cpp two.cpp new.cpp; llvm-ar --format=${format} rc lib.a one.o two.o; llvm-ar --format=${format} rc new.a new.o`;
    const foreign = built(SOURCES, script);
    expect((await symbols(foreign, "list", "lib.a", "--match", "sized")).instances).toEqual([
      { template: "sized", arguments: ["2", "10"] },
    ]);
    const audited = await symbols(foreign, "audit", "lib.a", "--require", "lib::open", "--require", "table");
    expect(audited).toMatchObject({
      duplicates: [{ demangled: "twice" }],
      rules: [{ verdict: "holds" }, { verdict: "holds" }],
    });
    expect(names((await symbols(foreign, "diff", "lib.a", "new.a")).removed)).toContain("twice");
  });
});
