// The example's defects are the known answers of other tests, so these check them with nothing but the toolchain.
import { execa } from "execa";
import { expect, test } from "vitest";
import { CHECKS, example } from "../support/example.ts";
import { sh, testWith } from "../support/tools.ts";

/** Builds as far as it can. `failed` holds the names of the objects and programs that could not be made. */
async function build(dir, check) {
  const { exitCode, all } = await execa("sh", ["-c", `${check.configure} && ${check.build} -- -k`], {
    cwd: dir,
    env: { CMAKE_GENERATOR: "Unix Makefiles", LC_ALL: "C" },
    all: true,
    reject: false,
  });
  const failed = [...all.matchAll(/\*\*\* \[.*build\.make:\d+: (?:.*\/)?(.+)\] Error/g)].map((match) => match[1]);
  return { ok: exitCode === 0, failed: failed.toSorted((a, b) => a.localeCompare(b)), output: all };
}

async function expectBuilds(dir, check) {
  const { ok, output } = await build(dir, check);
  expect(ok, output).toBe(true);
}

test("a missing mapping hides a missing instance", async () => {
  const project = await example("missingInstance");
  const { dir, plain } = project;
  expect(await build(dir, plain)).toMatchObject({
    failed: ["prefill.cpp.o"],
    output: expect.stringMatching(/error: .*cudaEventBlockingSync/),
  });

  project.git("apply", "--include=include/*", project.patch);
  expect(await build(dir, plain)).toMatchObject({
    failed: ["strata"],
    output: expect.stringContaining(project.symbol),
  });
  const instances = sh(dir, `nm -C build/${project.archive}`).match(/(?<=W void mul_mat_q_case<\(ggml_type\))\d+/g);
  expect(instances).toEqual(["12", "13"]);

  project.git("apply", "--include=CMakeLists.txt", project.patch);
  await expectBuilds(dir, plain);
  expect(sh(dir, `ar t build/${project.archive}`)).toContain(project.member);
});

for (const check of [CHECKS.cuda, CHECKS.wave32]) {
  test(`the ${check.name} configuration builds where gfx906 does not, and at the tip`, async () => {
    const project = await example("missingInstance");
    await expectBuilds(project.dir, check);
    project.git("checkout", "main");
    await expectBuilds(project.dir, check);
    expect(sh(project.dir, "build/strata")).toContain("strata 0.1.47");
  });
}

test("the host's assembler rejects the matrix instruction", async () => {
  const { dir, plain, applyFix } = await example("invalidInstruction");
  expect(await build(dir, plain)).toMatchObject({
    failed: ["kernels.cu.o"],
    output: expect.stringContaining("v_wmma"),
  });
  applyFix();
  await expectBuilds(dir, plain);
});

testWith("hipcc")("gfx906 rejects the matrix instruction, and lld links real device code without it", async () => {
  const { dir, hip, applyFix } = await example("invalidInstruction");
  expect(await build(dir, hip)).toMatchObject({
    failed: ["kernels.cu.o"],
    output: expect.stringContaining("instruction not supported on this GPU"),
  });
  applyFix();
  await expectBuilds(dir, hip);
  expect(sh(dir, "strings build/libstrata_mmq.a")).toContain("amdgcn-amd-amdhsa--gfx906");
  expect(sh(dir, "readelf -p .comment build/strata")).toContain("LLD");
});

test("two regressions follow a release that builds, and each has its own fix", async () => {
  const { dir, plain, git, good, tag, patches } = await example("twoRegressions");
  const failed = async () => (await build(dir, plain)).failed;
  git("checkout", good);
  await expectBuilds(dir, plain);
  git("checkout", "v0.1.44");
  expect(await failed()).toEqual(["q36_engine.cu.o"]);
  git("checkout", tag);
  expect(await failed()).toEqual(["mmq_nvfp4_w4a4.cu.o", "q36_engine.cu.o"]);
  git("apply", patches[0]);
  expect(await failed()).toEqual(["mmq_nvfp4_w4a4.cu.o"]);
  git("apply", patches[1]);
  await expectBuilds(dir, plain);
});

test("two files that don't compile hide four undefined symbols", async () => {
  const { dir, plain, git, patch } = await example("threeDefects");
  expect((await build(dir, plain)).failed).toEqual(["iq_kernels.cu.o", "q36_engine.cu.o"]);

  git("apply", "--exclude=CMakeLists.txt", patch);
  const { failed, output } = await build(dir, plain);
  expect(failed).toEqual(["strata"]);
  expect(new Set(output.match(/(?<=undefined .*f16kq::)\w+/g))).toEqual(
    new Set(["covers", "covers_down", "gate_up", "down"]),
  );

  git("apply", "--include=CMakeLists.txt", patch);
  await expectBuilds(dir, plain);
});

test("the strict tuning gate fails 3 of 10 cases, and the engine only logs it", async () => {
  const { dir, git, patch } = await example("tuningGate");
  const run = (command) => execa("sh", ["-c", command], { cwd: dir, all: true, reject: false });

  git("apply", "--exclude=src/*", patch);
  await expectBuilds(dir, CHECKS.wave32);
  expect(await run(CHECKS.tuning.test)).toMatchObject({ exitCode: 1, all: expect.stringMatching(/10 cases, 3 fail/) });
  expect(await run(CHECKS.tuningLog.test)).toMatchObject({
    exitCode: 0,
    all: expect.stringContaining("tuning architecture mismatch: file=gfx1201 runtime=gfx1200"),
  });

  git("apply", "--include=src/*", patch);
  await expectBuilds(dir, CHECKS.wave32);
  expect(sh(dir, "ctest --test-dir build --verbose")).toContain("10 cases, 0 failures");
  expect((await run(CHECKS.tuningLog.test)).all).toContain("tuning enabled");
});
