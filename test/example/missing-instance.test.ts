import { join } from "node:path";
import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { CHECKS, example } from "../support/example.ts";
import { fingerprint, tempDir } from "../support/files.ts";
import { testWith } from "../support/tools.ts";

async function proveAndPull(check, env) {
  const { dir, patch, archive, member, target, symbol } = await example("missingInstance");
  const repository = fingerprint(dir);

  const proof = await loadbearingJson(dir, ["prove", patch, "--check", check.name], { env });
  const undeclared = {
    kind: "compile",
    file: "src/prefill/prefill.cpp",
    message: expect.stringContaining("cudaEventBlockingSync"),
  };
  expect(proof.result).toMatchObject({
    verdict: "proven",
    basis: "cold",
    without: { status: "fail", failures: [undeclared] },
    with: { status: "pass" },
    parts: [
      { file: "CMakeLists.txt", verdict: "load-bearing", failures: [{ kind: "link", symbol }] },
      { file: "include/strata/platform/hip_compat/strata_hip.h", verdict: "load-bearing", failures: [undeclared] },
    ],
  });
  expect(proof.status).toBe(0);

  const out = tempDir();
  const kept = await loadbearingJson(dir, ["check", "--carry", patch, "--check", check.name, "--out", out], { env });
  expect(kept.result.verdict).toBe("pass");
  const build = fingerprint(out);

  const link = ["--build-dir", join(out, "build"), "--target", target];
  const pull = await loadbearingJson(dir, ["symbols", "pull", join(out, "build", archive), member, ...link]);
  expect(pull.result).toMatchObject({
    verdict: "load-bearing",
    members: [{ member, verdict: "load-bearing", undefined: [{ demangled: symbol }] }],
  });
  expect(pull.status).toBe(0);

  expect(fingerprint(out)).toEqual(build);
  expect(fingerprint(dir)).toEqual(repository);
  return pull.result;
}

test("both hunks and the q6_k member are load-bearing, with a plain compiler and Makefiles", async () => {
  await proveAndPull(CHECKS.gfx906, { CMAKE_GENERATOR: "Unix Makefiles" });
});

testWith("hipcc", "ninja")("and as real HIP for gfx906, with Ninja and lld", async () => {
  const pull = await proveAndPull(CHECKS.hipcc, { CMAKE_GENERATOR: "Ninja" });
  expect(JSON.stringify(pull)).toContain("LLD");
});
