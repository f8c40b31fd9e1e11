import { quoteAll } from "@loadbearing/exec";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin, loadbearing } from "../support/cli.ts";
import { repo } from "../support/repo.ts";
import { testWith } from "../support/tools.ts";

const COLOUR = /\x1b\[[\d;]*m/;

test("a pipe gets plain lines", async () => {
  const { stdout, stderr } = await loadbearing(repo({ a: "" }).dir, ["check", "--test", "false"]);
  expect(stderr).toContain("[1] the working tree: test\n");
  expect(stdout + stderr).not.toContain("\x1b");
});

testWith("script")("a terminal gets live progress, and colour unless NO_COLOR is set", async () => {
  const command = quoteAll([process.execPath, bin, "check", "--no-cache", "--test", "sleep 1; false"]);
  const options = { cwd: repo({ a: "" }).dir, reject: false, stdin: "ignore" } as const;
  const screen = async (env) =>
    (
      await execa("script", ["-qec", `stty cols 80 rows 24; ${command}`, "/dev/null"], {
        ...options,
        env: { TERM: "xterm", ...env },
      })
    ).stdout;
  const coloured = await screen({});
  expect(new Set(coloured.match(/\[1\] the working tree: test, \d+\.\d s/g)).size).toBeGreaterThan(1);
  expect(coloured).toMatch(COLOUR);
  expect(await screen({ NO_COLOR: "1" })).not.toMatch(COLOUR);
});
