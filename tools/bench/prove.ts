import assert from "node:assert/strict";
import type { IsolateResult, ProveResult } from "@loadbearing/model";
import { type Bench, JOBS, type ProductRun, type Row, speedUp } from "./bench.ts";
import { history, library, options, unit } from "./projects.ts";

const BUILD = `ninja -C build ${JOBS}`;
const NEEDED = [11, 29];
const OPTIONS_TEST = NEEDED.map((number) => `grep -qx option${number}=on options`).join(" && ");

/** A change of many hunks, of which two are needed. */
export async function proveHunks(
  bench: Bench,
  hunks: number,
  flags: string[],
): Promise<ProductRun<ProveResult> & { dir: string }> {
  const dir = await history(bench, "hunks", [options(hunks, "off"), options(hunks, "on")]);
  const ours = await bench.product<ProveResult>(dir, ["prove", "HEAD", "--test", OPTIONS_TEST, ...flags]);
  assert.deepEqual(
    ours.result.parts.flatMap((part, index) => (part.verdict === "load-bearing" ? [index] : [])),
    NEEDED,
  );
  return { ...ours, dir };
}

export async function proveFortyHunks(bench: Bench): Promise<Row[]> {
  const [build, test] = ["sleep 1", `sleep 2; ${OPTIONS_TEST}`];
  const ours = await proveHunks(bench, 40, ["--build", build, "--test", test]);
  const baseline = await bench.shell(
    ours.dir,
    `check() { ${build}; ${test}; }
    check; git checkout -q good options; check && exit 1
    for hunk in {0..39}; do
      git checkout -q main options; sed -i "s/^option$hunk=on/option$hunk=off/" options
      check || echo $hunk
    done`,
  );
  assert.equal(baseline.stdout, NEEDED.join("\n"));
  return [speedUp("prove, 40 hunks, 2 needed", baseline, ours, 1.5)];
}

export async function twoUnitsOfMany(bench: Bench): Promise<Row[]> {
  const broken = { ...library(), ...unit(17, 0, "missing"), ...unit(92, 0, "unknown") };
  const dir = await history(bench, "two-units", [broken, { ...unit(17), ...unit(92) }]);
  const cleanBuild = `rm -rf build; ${bench.configure}; ${BUILD} -k 0`;
  const without = await bench.shell(dir, `git checkout -q good; (${cleanBuild}) && exit 1; git checkout -q main`);
  const withFix = await bench.shell(dir, cleanBuild);
  assert.deepEqual(
    [...without.stdout.matchAll(/^FAILED: .*unit(\d+)/gm)].map(([, number]) => Number(number)),
    [17, 92],
  );

  const flags = ["HEAD", "--configure", bench.configure, "--build", BUILD];
  const proof = await bench.product<ProveResult>(dir, ["prove", ...flags, "--reuse", "build"]);
  const isolated = await bench.product<IsolateResult>(dir, ["isolate", ...flags]);
  for (const judged of [proof.result.parts, isolated.result.files]) {
    assert.deepEqual(
      judged.map(({ file, verdict }) => `${file} ${verdict}`),
      ["src/unit17.cpp load-bearing", "src/unit92.cpp load-bearing"],
    );
  }
  const bothSides = { seconds: without.seconds + withFix.seconds, compiles: without.compiles + withFix.compiles };
  return [
    speedUp("prove --reuse, 2 of 120 units", withFix, proof, 2),
    speedUp("isolate, 2 of 120 units", bothSides, isolated, 8),
  ];
}
