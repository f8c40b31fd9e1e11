import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execaSync } from "execa";
import { test } from "vitest";

/** Debian's main archive has no package for these, so CI may lack them. */
const OPTIONAL = new Set(["nvcc"]);

/** `tool` is a program on the PATH, the absolute path of any file, or "root" for root's rights. */
export function hasTool(tool: string) {
  if (tool === "root") return process.getuid?.() === 0;
  if (tool.startsWith("/")) return existsSync(tool);
  return (process.env.PATH ?? "").split(delimiter).some((dir) => existsSync(join(dir, tool)));
}

/**
 * `testWith("mold")("name", body)`: a test that is skipped, naming the tool, where one is missing.
 * With LOADBEARING_TEST_NO_SKIPS set, as in CI, it fails instead.
 */
export function testWith(...tools: string[]) {
  const missing = tools.filter((tool) => !hasTool(tool));
  return (name: string, body: () => unknown) => {
    if (missing.length === 0) return test(name, body);
    const title = `${name} (needs ${missing.join(", ")})`;
    if (!process.env.LOADBEARING_TEST_NO_SKIPS || missing.some((tool) => OPTIONAL.has(tool))) {
      return test.skip(title, body);
    }
    return test(title, () => Promise.reject(new Error(`.ci/run must install ${missing.join(", ")}`)));
  };
}

/** Runs a shell command that must succeed, and returns its stdout. */
export function sh(cwd: string, command: string) {
  return execaSync("sh", ["-ec", command], { cwd, maxBuffer: 1 << 30 }).stdout;
}
