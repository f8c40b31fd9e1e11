import { readFileSync } from "node:fs";
import { join } from "node:path";
import { symbolsPull } from "@loadbearing/api";
import { beforeAll, describe, expect, test } from "vitest";
import { loadbearing } from "../support/cli.ts";
import { fingerprint, tempDir, writeFiles } from "../support/files.ts";
import { sh, testWith } from "../support/tools.ts";
import { built, names, refusal, symbols, verdicts, withEachLinker } from "./support.ts";

const SOURCES = {
  "main.c": `int first(void), choice(void), atoi(const char *); int tentative; __attribute__((weak)) int hook(void);
    int main(int n, char **v) { return first() + choice() + atoi(*v) + tentative + (hook ? hook() : 0); }`,
  "first.c": "int second(void); int first(void) { return second(); }",
  "second.c": "int second(void) { return 0; } int for_dead(void); int dead(void) { return for_dead(); }",
  "for_dead.c": "int for_dead(void) { return 0; }",
  "weak1.c": "__attribute__((weak)) int choice(void) { return 1; }",
  "weak2.c": "__attribute__((weak)) int choice(void) { return 2; }",
  "atoi.c": "int atoi(const char *s) { return 42; }",
  "common.c": "int tentative = 5;",
  "hook.c": "int hook(void) { return 3; }",
  "init.c": "static volatile int ready; __attribute__((constructor)) static void start(void) { ready = 1; }",
  "unused.c": "int missing(void); int unused(void) { return missing(); }",
};
const MEMBERS = "first.o second.o for_dead.o weak1.o weak2.o atoi.o common.o hook.o init.o";

let dir: string;
beforeAll(() => {
  dir = built(
    SOURCES,
    `cc -c -fPIC -fcommon -fno-builtin -ffunction-sections *.c; ar rc libx.a ${MEMBERS} unused.o; ar rc libwhole.a ${MEMBERS}`,
  );
});

/** Through the library, which spares the command's start-up in the tests that repeat. */
const pullFrom = (archive: string, members: string[], link: string) =>
  symbolsPull({ cwd: dir, archive, members, link });

const member = (result, name: string) => result.members.find((each) => each.member === name);

describe("what removal does", () => {
  withEachLinker("needed, replaced and unused members", async (flag, linker) => {
    const before = fingerprint(dir);
    const wanted = ["second.o", "weak1.o", "atoi.o", "hook.o", "init.o", "unused.o", "common.o"];
    const link = `cc ${flag} -o app main.o -L. -lx -Wl,-Map,app.map -Wl,-Map=other.map -save-temps`;
    const result = await symbols(dir, "pull", "libx.a", ...wanted, "--link", link);
    expect(result).toMatchObject({
      status: 1,
      verdict: "not-load-bearing",
      basis: "relinked",
      control: { status: "pass" },
    });
    expect(result.toolchain[0].version).toMatch({ bfd: /GNU ld/, gold: /gold/, lld: /LLD/, mold: /mold/ }[linker]!);
    expect(verdicts(result.members)).toMatchObject({
      "second.o": "load-bearing",
      "weak1.o": "changes-output",
      "atoi.o": "changes-output",
      "hook.o": "not-needed",
      "init.o": "not-needed",
      "unused.o": "not-needed",
    });
    // Linkers differ on whether a common symbol extracts its initialised definition.
    const common = member(result, "common.o");
    expect(common.verdict).toBe(common.extracted ? "changes-output" : "not-needed");
    expect(member(result, "second.o")).toMatchObject({
      index: 1,
      undefined: [{ name: "second", referencedBy: ["libx.a(first.o)"] }],
      chain: [
        { from: "main.o", name: "first", to: "libx.a(first.o)" },
        { from: "libx.a(first.o)", name: "second", to: "libx.a(second.o)" },
      ],
    });
    expect(member(result, "weak1.o").supplied).toMatchObject([{ name: "choice", by: "libx.a(weak2.o)" }]);
    expect(member(result, "atoi.o").supplied).toMatchObject([{ name: "atoi", by: "libc.so.6" }]);
    expect(member(result, "unused.o").extracted).toBe(false);
    expect(fingerprint(dir)).toEqual(before);
  });

  withEachLinker("a whole archive with unused sections collected", async (flag) => {
    const link = `cc ${flag} main.o -Wl,--gc-sections,--whole-archive,libwhole.a,--no-whole-archive`;
    const result = await pullFrom("libwhole.a", ["init.o", "hook.o", "for_dead.o"], link);
    expect(verdicts(result.members)).toMatchObject({ "init.o": "changes-output", "hook.o": "changes-output" });
    expect(member(result, "for_dead.o")).toMatchObject({
      verdict: expect.stringMatching(/not-needed|changes-output/),
      undefined: [],
    });
  });

  withEachLinker("a shared library tolerates what becomes undefined", async (flag) => {
    const link = `cc ${flag} -shared -s -o libout.so first.o libx.a`;
    const tolerant = await pullFrom("libx.a", ["second.o"], link);
    expect(tolerant.members).toMatchObject([
      { verdict: "changes-output", undefined: [{ name: "second", referencedBy: ["first.o"] }] },
    ]);
    expect((await pullFrom("libx.a", ["second.o"], `${link} -Wl,-z,defs`)).verdict).toBe("load-bearing");
  });

  test("--expect must match the failure", async () => {
    const pull = (text: string) =>
      symbols(dir, "pull", "libx.a", "first.o", "--link", "cc main.o libx.a", "--expect", text);
    expect(await pull("first")).toMatchObject({ status: 0, verdict: "load-bearing", relinks: 2 });
    expect(await pull("second")).toMatchObject({ status: 1, verdict: "wrong-failure" });
  });

  test("a link that differs from run to run is not said to change its output", async () => {
    const result = await symbols(
      dir,
      "pull",
      "libx.a",
      "unused.o",
      "weak1.o",
      "--link",
      "cc main.o libx.a -Wl,--build-id=uuid",
    );
    expect(verdicts(result.members)).toEqual({ "unused.o": "not-needed", "weak1.o": "changes-output" });
  });

  testWith("ld.lld")("every undefined symbol is listed, beyond lld's limit of twenty", async () => {
    const all = Array.from({ length: 30 }, (_, at) => `f${at}`);
    const files = {
      "many.c": all.map((name) => `int ${name}(void) { return 0; }`).join("\n"),
      "main.c": `int ${all.map((name) => `${name}(void)`).join()}; int main(void) { return ${all.join("() + ")}(); }`,
    };
    const many = built(files, "cc -c *.c; ar rc libm.a many.o");
    const result = await symbols(many, "pull", "libm.a", "many.o", "--link", "cc -fuse-ld=lld main.o libm.a");
    expect(names(result.members[0].undefined)).toEqual(all.toSorted());
  });
});

describe("how the link names the archive", () => {
  test.each([
    ["twice, by two paths", "cc main.o libx.a ./alias.a"],
    ["in response files", "cc @outer.rsp"],
    ["in the linker's response file", "cc main.o -Wl,@inner.rsp"],
    ["by its exact name", "cc main.o -L . -l:libx.a"],
    ["statically, beside a shared library", "cc main.o -Lboth -Wl,-Bstatic -l x -Wl,-Bdynamic"],
    [
      "through the shell, among other steps",
      'touch before && cd both && LANG=C ${CC:-cc} ../mai*.o "$(echo libx.a)" -oapp >log && touch after',
    ],
    ["in a command that also compiles", "cc -fcommon main.c libx.a"],
  ])("%s", async (_, link) => {
    writeFiles(dir, { "outer.rsp": "main.o\r\n@inner.rsp\r\n", "inner.rsp": '"libx.a"' });
    sh(
      dir,
      "ln -sf libx.a alias.a; mkdir -p both; ln -f libx.a both/libx.a; [ -e both/libx.so ] || cc -shared -o both/libx.so first.o",
    );
    const before = fingerprint(dir);
    const result = await pullFrom("libx.a", ["first.o"], link);
    expect(result).toMatchObject({ verdict: "load-bearing", members: [{ undefined: [{ name: "first" }] }] });
    expect(fingerprint(dir)).toEqual(before);
  });

  test("a link that does not read it is refused", async () => {
    const pull = (link: string) => refusal(dir, "pull", "libx.a", "first.o", "--link", link);
    expect(await pull("cc main.o -Lboth -lx")).toMatch(/-lx picks .*both\/libx.so/);
    expect(await pull("cc main.o libwhole.a")).toMatch(/does not read libx.a. Its archives are: .*libwhole.a/);
  });

  withEachLinker("a linker script that names it again makes the answer inconclusive", async (flag) => {
    writeFiles(dir, { "again.ld": "INPUT(libx.a)" });
    expect((await pullFrom("libx.a", ["first.o"], `cc ${flag} main.o libx.a again.ld`)).verdict).toBe("inconclusive");
  });
});

describe("kinds of archive", () => {
  const NAMESAKES = {
    "main.c": "int b(void); int main(void) { return b(); }",
    "a/u.c": "int a(void) { return 0; }",
    "b/u.c": "int b(void) { return 0; }",
  };

  test("members of one name, in a regular and a thin archive", async () => {
    const twins = built(
      NAMESAKES,
      "for f in main a/u b/u; do cc -c $f.c -o $f.o; done; ar qc libu.a a/u.o b/u.o; mkdir t; ar qcT t/libu.a a/u.o b/u.o; chmod a-w libu.a",
    );
    const link = ["--link", "cc main.o libu.a"];
    expect((await symbols(twins, "pull", "libu.a", "u.o#1", "u.o#2", ...link)).members).toMatchObject([
      { member: "u.o", index: 0, verdict: "not-needed" },
      { member: "u.o", index: 1, verdict: "load-bearing" },
    ]);
    expect(await refusal(twins, "pull", "libu.a", "u.o", ...link)).toBe(
      "libu.a has 2 members named u.o. Choose u.o#1 or u.o#2.",
    );
    const thin = await symbols(twins, "pull", "t/libu.a", "--all", "--link", "cc main.o t/libu.a");
    expect(thin.members.map((each) => each.member)).toEqual(sh(twins, "ar t t/libu.a").split("\n"));
    expect(thin.members.map((each) => each.verdict)).toEqual(["not-needed", "load-bearing"]);
  });

  for (const [compiler, archiver, flags] of [
    ["gcc", "gcc-ar", "-flto"],
    ["clang", "llvm-ar", "-flto -fuse-ld=lld"],
    ["clang", "llvm-ar", "-flto=thin -fuse-ld=lld"],
  ] as const) {
    testWith(
      compiler,
      archiver,
      "ld.lld",
    )(`${compiler} ${flags}`, async () => {
      const lto = built(
        NAMESAKES,
        `for f in main a/u b/u; do ${compiler} -O1 ${flags} -w -c $f.c -o \${f%/*}.o; done; ${archiver} rc libu.a a.o b.o`,
      );
      const result = await symbols(lto, "pull", "libu.a", "--all", "--link", `${compiler} -O1 ${flags} main.o libu.a`);
      expect(result.members).toMatchObject([
        { verdict: "not-needed" },
        { verdict: "load-bearing", undefined: [{ name: "b" }] },
      ]);
    });
  }

  test("an archiver that spoils the archive gives no verdict", async () => {
    const tools = tempDir({ "no-index": '#!/bin/sh\nop=$1; shift; exec ar "${op}S" "$@"', idle: "#!/bin/sh\n" });
    for (const name of ["no-index", "idle"]) {
      const result = await symbols(
        dir,
        "pull",
        "libx.a",
        "unused.o",
        "--link",
        "cc -fuse-ld=bfd main.o libx.a",
        "--ar",
        join(tools, name),
      );
      expect(result).toMatchObject({
        status: 3,
        reason: expect.stringContaining("The archive links, but cannot be rewritten"),
      });
    }
  });

  test("an archive that does not link as it is", async () => {
    const result = await symbols(dir, "pull", "libx.a", "first.o", "--link", "cc main.o unused.o libx.a");
    expect(result).toMatchObject({ status: 3, control: { status: "fail", failures: [{ symbol: "missing" }] } });
    sh(dir, `ar rcS libbare.a ${MEMBERS}`);
    expect(
      (await symbols(dir, "pull", "libbare.a", "first.o", "--link", "cc -fuse-ld=bfd main.o libbare.a")).status,
    ).toBe(3);
  });
});

describe("faults", () => {
  test("a linker that is killed proves nothing", async () => {
    const tools = tempDir({ cc: `#!/bin/sh\n[ -e "$0.ran" ] && kill -9 $$\ntouch "$0.ran"; exec cc "$@"` });
    const result = await symbols(dir, "pull", "libx.a", "first.o", "--link", `${tools}/cc main.o libx.a`);
    expect(result).toMatchObject({ status: 3, members: [{ verdict: "inconclusive" }] });
  });

  test("every link goes through the launcher", async () => {
    const tools = tempDir({ launch: '#!/bin/sh\necho "$1" >>"$0.log"; shift; exec "$@"' });
    const args = ["pull", "libx.a", "first.o", "--link", "cc main.o libx.a", "--launcher"];
    const result = await symbols(dir, ...args, `${tools}/launch {dir}`);
    expect(result.verdict).toBe("load-bearing");
    const folders = readFileSync(`${tools}/launch.log`, "utf8").trim().split("\n");
    expect(folders).toEqual(Array(result.relinks).fill(expect.stringContaining(process.env.LOADBEARING_CACHE_DIR!)));
    expect(await symbols(dir, ...args, "false")).toMatchObject({ status: 3, verdict: "inconclusive" });
  });

  testWith("bwrap")("in a container where only the scratch folder is writable", async () => {
    const launcher = "bwrap --ro-bind / / --dev /dev --bind {dir} {dir}";
    expect(
      (await symbols(dir, "pull", "libx.a", "first.o", "--link", "cc main.o libx.a", "--launcher", launcher)).status,
    ).toBe(0);
  });

  test.each([
    [["libx.a", "frist.o", "--link", "cc main.o libx.a"], "libx.a has no member frist.o. Did you mean first.o?"],
    [["libx.a", "--link", "cc main.o libx.a"], "Name the members to pull, or give --all."],
    [["libx.a", "first.o"], "Which link?"],
    [["main.o", "first.o", "--link", "cc main.o"], "main.o is not an archive"],
    [["libx.a", "first.o", "--link", "sh ./libtool --mode=link cc -o app main.o libx.la"], 'after "libtool: link:"'],
    [["libx.a", "first.o", "--link", "make app"], "--link holds no link"],
    [["libx.a", "first.o", "--link", "cc main.o libx.a; cc -o b main.o libx.a"], "--link holds several links"],
    [["libx.a", "first.o", "--link", "nosuch-gcc main.o libx.a"], "The link needs nosuch-gcc"],
    [["libx.a", "first.o", "--build-dir", ".", "--target", "app"], "is not a Ninja, Meson or CMake build folder"],
  ])("%j is refused", async (args, message) => {
    expect(await refusal(dir, "pull", ...args)).toContain(message);
  });
});

test("the text says what failed, who needs the member, and that the control linked", async () => {
  const { stdout } = await loadbearing(dir, [
    "symbols",
    "pull",
    "libx.a",
    "second.o",
    "--link",
    "cc -o app main.o libx.a",
  ]);
  expect(stdout).toMatch(/^Load-bearing: app does not link without second.o/);
  expect(stdout).toMatch(
    /undefined reference to .second.[^]*referenced by libx.a\(first.o\)[^]*needs first[^]*Control: /,
  );
});
