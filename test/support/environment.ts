// Runs before each test file: a cache of its own, and nothing of the developer's terminal or git.
import { join } from "node:path";
import { afterAll } from "vitest";
import { removeTempDirs, tempDir } from "./files.ts";

for (const name of Object.keys(process.env)) {
  if (/^(GIT_|NX_|FORCE_COLOR$|NO_COLOR$|MAKEFLAGS$)/.test(name)) delete process.env[name];
}
// Some libraries behave differently in CI, so the tests always look as if they ran there.
process.env.CI = "true";
process.env.LOADBEARING_CACHE_DIR = join(tempDir(), "cache");
afterAll(removeTempDirs);
