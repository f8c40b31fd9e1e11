import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { repo } from "../support/repo.ts";

const rule = (name: string, flags: string) => `${name}.o: ${name}.c\n\tcc ${flags} -c $< -o $@\n`;
const ask = (dir: string, ...args: string[]) => loadbearingJson(dir, [...args, "--build", "make"]);

test("flags adds from several targets, removes, and says when nothing helps or nothing is needed", async () => {
  const { dir } = repo({
    Makefile: [
      "all: both.o strict.o hopeless.o one.o two.o\n",
      rule("both", ""),
      rule("strict", "-Wall -Werror=unused-variable"),
      rule("hopeless", ""),
      rule("one", "-O1 -D ONE -DHARMFUL"),
      rule("two", "-Wall -isystem sdk"),
    ].join(""),
    "both.c": "#include <two.h>\n#ifdef HARMFUL\n#error\n#endif\nint both = ONE;\n",
    "strict.c": "void f(void) { int unused; }\n",
    "hopeless.c": "int x = ;\n",
    "one.c": "",
    "two.c": "",
    "sdk/two.h": "",
  });
  expect((await ask(dir, "flags", "both.c")).result).toMatchObject({
    verdict: "found",
    add: ["-DONE", "-isystem sdk"],
    remove: [],
  });
  expect((await ask(dir, "flags", "strict.c")).result).toMatchObject({ add: [], remove: ["-Werror=unused-variable"] });
  expect(await ask(dir, "flags", "hopeless.c")).toMatchObject({ status: 1, result: { verdict: "not-found" } });
  expect(await ask(dir, "flags", "one.c")).toMatchObject({ status: 0, result: { verdict: "compiles" } });
  expect((await ask(dir, "flags", "bath.c")).result.error.message).toContain("Did you mean both.c?");
});

const gated = () =>
  repo({
    Makefile: `all: a.o b.o\n${rule("a", "-DGATE=2")}${rule("b", "")}`,
    "h.h": "\ufeff#pragma once\r\n#if GATE > 1\r\n#elif !defined(GATE) /* two\r\nlines */\r\n#endif\r\n// #if GATE\r\n",
    "a.c": [
      '#include "h.h"',
      '#include "not-there.h"',
      "#define UNUSED() in_idle_macro()",
      "#define INNER in_used_macro()",
      "#define OUTER INNER",
      "#if 0",
      "#  ifdef GATE",
      "int x = compiled_out;",
      "#  endif",
      "#elif defined(OTHER) || \\",
      "      GATE",
      'int y = OUTER + sizeof "in_text"; // in_text',
      "#endif",
      "#ifdef GATE_NOT",
      "#endif",
    ].join("\n"),
    "b.c": '#include "h.h"\n#error does not compile\n',
    "orphan.c": "#ifndef GATE\nint z = compiled_out;\n#endif\n",
  }).dir;

test("gates macro asks each unit's preprocessor, even where the unit does not compile", async () => {
  const { status, result } = await ask(gated(), "gates", "macro", "GATE");
  expect(status).toBe(0);
  expect(result.sites.map(({ file, line, state }: any) => `${file}:${line} ${state}`)).toEqual([
    "a.c:7 inactive",
    "a.c:10 active",
    "h.h:2 mixed",
    "h.h:3 mixed",
    "orphan.c:1 not-built",
  ]);
  expect(result.notes).toEqual([expect.stringContaining("not-there.h")]);
});

test("gates uses follows macro bodies, and skips comments and strings", async () => {
  const { result } = await ask(gated(), "gates", "uses", "in_used_macro", "in_idle_macro", "compiled_out", "in_text");
  expect(result.names).toMatchObject([
    { live: true, uses: [{ file: "a.c", line: 4 }] },
    { live: false, uses: [{ file: "a.c", line: 3 }] },
    {
      live: false,
      uses: [
        { file: "a.c", line: 8 },
        { file: "orphan.c", line: 2 },
      ],
    },
    { live: false, uses: [] },
  ]);
});

test("check --unit compiles one source, and refuses one that no target has", async () => {
  const dir = gated();
  const { status, result } = await ask(dir, "check", "--unit", "b.c");
  expect([status, result.failures]).toMatchObject([1, [{ unit: "b.c", line: 2 }]]);
  expect((await ask(dir, "check", "--unit", "orphan.c")).status).toBe(2);
});

test("a launcher that fails leaves flags and gates inconclusive", async () => {
  const dir = gated();
  for (const question of ["flags b.c", "gates macro GATE", "gates uses GATE", "gates defines h.h h.h"]) {
    const { status, result } = await ask(dir, ...question.split(" "), "--launcher", "false");
    expect([status, result.verdict, result.reason]).toEqual([3, "inconclusive", expect.stringContaining("launcher")]);
  }
});

test("gates does not call compiled out what a custom command may compile", async () => {
  const { dir } = repo({
    Makefile: `all: a.o k.bin\n${rule("a", "")}k.bin: k.cu\n\tsh gpu.sh $<\n`,
    "a.c": '#include "k.h"\n#ifdef HOST\n#endif\n',
    "k.h": "#define LAUNCH() on_device()\n#ifdef GPU\n#endif\n",
    "k.cu": '#include "k.h"\n#ifndef GPU\n#endif\nvoid k() { LAUNCH(); }\n',
  });
  expect(await ask(dir, "gates", "macro", "GPU")).toMatchObject({
    status: 3,
    result: { reason: expect.stringContaining("k.cu"), sites: [{ state: "inconclusive" }, { state: "inconclusive" }] },
  });
  expect(await ask(dir, "gates", "uses", "on_device")).toMatchObject({
    status: 3,
    result: { verdict: "inconclusive" },
  });
  expect(await ask(dir, "gates", "macro", "HOST")).toMatchObject({
    status: 0,
    result: { sites: [{ state: "inactive" }] },
  });
});
