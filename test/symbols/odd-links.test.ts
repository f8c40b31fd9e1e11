import { symbolsPull, symbolsWhy } from "@loadbearing/api";
import { beforeAll, expect, test } from "vitest";
import { redirect } from "../../packages/symbols/src/link/redirect.ts";
import { fingerprint } from "../support/files.ts";
import { testWith } from "../support/tools.ts";
import { built, names, symbols } from "./support.ts";

let cwd: string;
beforeAll(() => {
  cwd = built(
    {
      "main.c": "int main(void) { return 0; }",
      "b.c": "int b(void) { return 1; }",
      "hidden.c": '__attribute__((visibility("hidden"))) int b(void); int h(void) { return b(); }',
    },
    "cc -c -fPIC *.c; ar rc libx.a b.o",
  );
});
const pull = (link: string) => symbolsPull({ cwd, archive: "libx.a", members: ["b.o"], link });

for (const [linker, option] of [
  ["bfd", "--require-defined=b"],
  ["bfd", "--defsym=alias=b"],
  ["gold", "--defsym=alias=b,-u,b"],
  ["lld", "--defsym=alias=b"],
  ["mold", "--require-defined=b"],
]) {
  testWith(`ld.${linker}`)(`a member that only ${option} needs is load-bearing (${linker})`, async () => {
    const { verdict, members } = await pull(`cc -fuse-ld=${linker} -Wl,${option} main.o libx.a`);
    expect([verdict, names(members[0].undefined)]).toEqual(["load-bearing", ["b"]]);
  });
}

test("a link that ends with an option's name is refused, and writes nothing", async () => {
  const before = fingerprint(cwd);
  await expect(pull("cc main.o libx.a -o $NO_SUCH_VARIABLE")).rejects.toThrow("ends with -o, which needs a value");
  await expect(symbolsWhy({ cwd, link: "cc main.o -Wl,-Map" })).rejects.toThrow("ends with -Map");
  expect(fingerprint(cwd)).toEqual(before);
});

test.each(["-Wl,-plugin-opt,cache-dir=theirs", "-Wl,-plugin-opt=cache-dir=theirs"])("%s is redirected", (option) => {
  const link = { kind: "link", target: "app", output: "/app", argv: ["cc", "main.o", option], cwd } as const;
  const argv = redirect(link, { folder: "/ours", replacementOf: () => undefined, systemFolders: [], extra: [] });
  expect(argv.join(" ")).toContain("cache-dir=/ours/");
});

test("failures name no folder of ours", async () => {
  const { verdict, members } = await pull("cc -shared hidden.o libx.a -o h.so");
  expect(verdict).toBe("load-bearing");
  expect(JSON.stringify(members)).not.toContain("slot-");
});

test.each([[["why"]], [["pull", "libx.a", "b.o"]]])(
  "a launcher that fails while the link is looked up makes %s inconclusive",
  async (command) => {
    expect(await symbols(cwd, ...command, "--link", "cc main.o libx.a -lm", "--launcher", "false")).toMatchObject({
      status: 3,
      verdict: "inconclusive",
      reason: expect.stringContaining("The launcher did not start"),
    });
  },
);
