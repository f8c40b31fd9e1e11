import type { ProveResult } from "@loadbearing/model";
import { execa } from "execa";
import { type Bench, medianOf, type Row } from "./bench.ts";
import { bisectCounter } from "./bisect.ts";
import { history, options, range } from "./projects.ts";
import { proveHunks } from "./prove.ts";
import { pullAll } from "./symbols.ts";

export async function startUp(bench: Bench): Promise<Row[]> {
  const time = async (args: string[]): Promise<{ seconds: number; compiles: number }> => ({
    seconds: (await execa(process.execPath, args)).durationMs / 1000,
    compiles: 0,
  });
  const baseline = await medianOf(21, () => time(["-e", "0"]));
  const ours = await medianOf(21, () => time([bench.bin, "--version"]));
  const ratio = ours.seconds / baseline.seconds;
  return [
    {
      job: "--version, beside node -e 0",
      baseline,
      ours,
      figure: `${ratio.toFixed(2)}× its time`,
      goal: "≤ 2.5×",
      isMet: ratio <= 2.5,
    },
  ];
}

/** What a job spends outside its steps, for each trial after the first checkout. */
export async function costOfATrial(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const files of [10, 50_000]) {
    const bulk = Object.fromEntries(
      range(files).map((number) => [`bulk/${number % 500}/${number}.txt`, `${number}\n`]),
    );
    const dir = await history(bench, "bulk", [{ ...bulk, ...options(40, "off") }, options(40, "on")]);
    const test = "grep -qx option11=on options && grep -qx option29=on options";
    const ours = await bench.product<ProveResult>(dir, ["prove", "HEAD", "--test", test]);
    const { seconds, trials } = ours.result.evidence;
    const [first, ...rest] = trials;
    const inSteps = rest.flatMap((trial) => trial.steps).reduce((sum, step) => sum + step.seconds, 0);
    const each = Math.round(((seconds - (first?.seconds ?? 0) - inSteps) / rest.length) * 1000);
    rows.push({
      job: `our cost for a trial, ${files} files`,
      ours,
      figure: `${each} ms`,
      goal: "< 150 ms",
      isMet: each < 150,
    });
  }
  return rows;
}

/** Ten times the job may take at most ten times as long. */
export async function growth(bench: Bench): Promise<Row[]> {
  const jobs: [string, number, (size: number) => Promise<Row["ours"]>][] = [
    ["commits", 100_000, (size) => bisectCounter(bench, size, [])],
    ["hunks", 400, (size) => proveHunks(bench, size, [])],
    ["members", 5000, (size) => pullAll(bench, size)],
  ];
  const rows: Row[] = [];
  for (const [what, size, measure] of jobs) {
    const [baseline, ours] = [await measure(size / 10), await measure(size)];
    const ratio = ours.seconds / baseline.seconds;
    rows.push({
      job: `${size} ${what}, beside ${size / 10}`,
      baseline,
      ours,
      figure: `${ratio.toFixed(1)}× its time`,
      goal: "≤ 10×",
      isMet: ratio <= 10,
    });
  }
  return rows;
}
