import { symbolsPull } from "@loadbearing/api";
import fc from "fast-check";
import { expect, test } from "vitest";
import { built, symbols, withEachLinker } from "./support.ts";

/** A function that calls others. Assembly keeps a large archive cheap to make. */
function define(name: string, calls: string[], binding = "globl") {
  const body = calls.map((callee) => `.dc.a ${callee}`).join("\n");
  return `.section .data.${name},"aw"\n.${binding} ${name}\n${name}:\n.dc.a 0\n${body}\n.section .note.GNU-stack,"",%progbits\n`;
}

const MAIN = (wanted: string[]) =>
  `${wanted.map((name) => `extern char ${name};`).join("\n")}\nvoid *volatile used[] = {${wanted.map((name) => `&${name}`).join()}};\nint main(void) { return !used[0]; }`;

const SIZE = 10;
const symbol = fc.oneof(
  { weight: 6, arbitrary: fc.nat(SIZE - 1).map((at) => `f${at}`) },
  fc.constantFrom("shared0", "shared1", "other", "abs"),
);
const archives = fc.record({
  wanted: fc.uniqueArray(symbol, { minLength: 2, maxLength: 3 }),
  members: fc.array(
    fc.record({ calls: fc.uniqueArray(symbol, { maxLength: 2 }), shares: fc.nat(7), twin: fc.nat(5) }),
    { minLength: SIZE, maxLength: SIZE },
  ),
  otherCalls: fc.uniqueArray(symbol, { maxLength: 1 }),
});

/** Members with cycles, weak and repeated definitions, namesakes and an override of libc, beside a second archive. */
function randomLink(seed: number) {
  const { wanted, members, otherCalls } = fc.sample(archives, { seed, numRuns: 1 })[0]!;
  const files = {
    "main.c": MAIN(wanted),
    "other.s": define("other", otherCalls),
    "fallback.s": ["shared0", "shared1", "f1"].map((name) => define(name, [], "weak")).join(""),
  };
  const objects = members.map(({ calls, shares, twin }, at) => {
    const extra = shares < 2 ? define(`shared${shares}`, [], "weak") : at === 2 ? define("abs", []) : "";
    const path = `${at}/${twin === 0 ? "twin" : `m${at}`}`;
    files[`${path}.s`] = define(`f${at}`, calls) + extra;
    return `${path}.o`;
  });
  const script = `cc -fno-builtin -c main.c; for f in *.s */*.s; do as $f -o \${f%.s}.o; done; ar qc libx.a ${objects.join(" ")}; ar qc libother.a other.o fallback.o`;
  return built(files, script);
}

const answers = ({ members }) =>
  members.map(({ member, index, verdict, undefined: missing }) => [
    index,
    member,
    verdict,
    missing.map(({ name }) => name),
  ]);

const SHAPES = [
  "-Wl,--start-group libx.a libother.a -Wl,--end-group",
  "-Wl,--whole-archive libx.a -Wl,--no-whole-archive libother.a",
  "-Wl,--gc-sections,--start-group libx.a libother.a -Wl,--end-group",
];
/** Set SURVEY_SEEDS to search further than the tests do. */
const SEEDS = Number(process.env.SURVEY_SEEDS ?? 2);

withEachLinker("a survey gives the answers of relinking every member, on random archives", async (flag, linker) => {
  const bases = new Set<string>();
  for (let seed = 0; seed < SEEDS; seed++) {
    const dir = randomLink(seed * 1000 + linker.charCodeAt(0));
    const link = `cc ${flag} main.o ${SHAPES[(seed + linker.charCodeAt(1)) % SHAPES.length]}`;
    const options = { cwd: dir, archive: "libx.a", all: true, link };
    const [quick, exhaustive] = [await symbolsPull(options), await symbolsPull({ ...options, exhaustive: true })];
    expect(exhaustive, `seed ${seed}`).toMatchObject({ verdict: "surveyed", basis: "relinked" });
    expect(answers(quick), `seed ${seed}`).toEqual(answers(exhaustive));
    bases.add(quick.basis);
  }
  expect(bases).toContain("predicted");
});

test("a survey of 200 members takes a few links", async () => {
  const files = { "main.c": MAIN(["f0"]) };
  for (let at = 0; at < 200; at++)
    files[`m${at}.s`] = define(`f${at}`, at < 60 ? [`f${2 * at + 1}`, `f${2 * at + 2}`] : []);
  const dir = built(
    files,
    "cc -c main.c; for f in m*.s; do as $f -o ${f%.s}.o; done; ar qc libx.a $(seq -f m%g.o 0 199)",
  );
  const shapes = [
    ["main.o libx.a", 3, "not-needed"],
    ["main.c libx.a", 3, "not-needed"],
    ["main.o -Wl,--whole-archive libx.a -Wl,--no-whole-archive", 3, "changes-output"],
    // The control, the unneeded members, and each of the tree's seven levels.
    ["main.o libx.a -Wl,--gc-sections", 9, "not-needed"],
  ] as const;
  for (const [inputs, relinks, spare] of shapes) {
    const result = await symbols(dir, "pull", "libx.a", "--all", "--link", `cc ${inputs}`);
    expect(result).toMatchObject({ status: 0, verdict: "surveyed", basis: "predicted", relinks });
    const expected = (at: number) => [at, `m${at}.o`, ...(at <= 120 ? ["load-bearing", [`f${at}`]] : [spare, []])];
    expect(answers(result)).toEqual(Array.from({ length: 200 }, (_, at) => expected(at)));
  }
});
