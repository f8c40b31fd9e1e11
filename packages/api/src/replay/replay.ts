import {
  type Check,
  type CheckOptions,
  type CommonOptions,
  type Comparison,
  list,
  type ReplayRequest,
  type ReplayResult,
  throwIfInterrupted,
  UsageError,
  VERSION,
} from "@loadbearing/model";
import { type Bundle, evidenceOf, Redactor, viewSaved } from "@loadbearing/report";
import { validateCheck } from "@loadbearing/trial";
import { readSaved } from "../evidence/saved.ts";
import { inLab, startFolder, withWorkspace } from "../session.ts";
import { compareTools } from "./compare.ts";
import { HiddenValues } from "./hidden.ts";
import { BundleTrees } from "./trees.ts";
import { prepareTrials } from "./trials.ts";

/** The launchers and the time limit replace the bundle's, which suit its author's machine. An empty launcher is none. */
export interface ReplayOptions
  extends CommonOptions, Pick<CheckOptions, "launcher" | "testLauncher" | "timeout" | "jobs"> {
  /** The bundle. */
  file: string;
  /** Asked once. Unless it answers `true`, nothing from the bundle runs, and the replay ends with a `UsageError`. */
  consent: (request: ReplayRequest) => boolean | Promise<boolean>;
}

const REPLAYABLE = ["prove", "isolate", "bisect", "check"];

/** Runs a bundle's decisive trials again in this repository, cold and never from the cache. */
export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  const bundle = await readBundle(options);
  const { result } = bundle;
  const evidence = evidenceOf(result);
  if (evidence === undefined || !REPLAYABLE.includes(result.command)) {
    throw new UsageError(
      `This is a bundle of ${result.command}, and only ${list(REPLAYABLE)} can be replayed. To read it, use: loadbearing report`,
    );
  }
  const { headline } = viewSaved(result);
  const asShown = bundle.checks.map((check) => adapt(check, options));
  const hidden = new HiddenValues([
    JSON.stringify(asShown),
    ...bundle.trees.map(({ patch }) => patch.toString("latin1")),
  ]);
  const checks = hidden.inData(asShown);
  checks.forEach(validateCheck);

  return withWorkspace(options, async (workspace) => {
    const trees = new BundleTrees(workspace, bundle.trees, hidden);
    const rerun = await prepareTrials(evidence, trees);
    const request = { headline, checks: asShown, variables: hidden.variables, files: [...trees.changedFiles].sort() };
    const isAgreed = await options.consent(request);
    throwIfInterrupted(options.signal);
    if (isAgreed !== true) {
      throw new UsageError("Nothing was run, since the commands were not agreed to. Answer yes, or give --yes.");
    }
    const { signal, onProgress, jobs } = options;
    return inLab(workspace, checks, { signal, onProgress, jobs, cache: false, confirm: "cold" }, async (lab) => {
      const redactor = Redactor.forChecks(checks);
      const comparisons = await rerun(lab, (data) => redactor.data(data));
      const own = lab.evidence();
      return {
        schema: 1,
        command: "replay",
        ...judge(comparisons, hidden.unset),
        basis: "cold",
        original: { command: result.command, verdict: "verdict" in result ? result.verdict : "", headline },
        comparisons,
        toolchainDifferences: compareTools(
          [...evidence.toolchain, { name: "loadbearing", version: evidence.version }],
          [...redactor.data(own.toolchain), { name: "loadbearing", version: VERSION }],
        ),
        notes: [
          ...trees.notes,
          ...hidden.unset.map(
            (name) => `${name} is not set, so a placeholder stood for the value that the bundle hides.`,
          ),
          ...(JSON.stringify(asShown) === JSON.stringify(bundle.checks)
            ? []
            : ["The launcher or time limit was not the bundle's."]),
        ],
        evidence: own,
      };
    });
  });
}

async function readBundle(options: ReplayOptions): Promise<Bundle> {
  const { bundle } = await readSaved(startFolder(options), options.file);
  if (bundle !== undefined) return bundle;
  throw new UsageError(
    `${options.file} is a saved result, which lacks the change. Ask for the file that --bundle writes.`,
  );
}

function adapt(check: Check, { launcher, testLauncher, timeout }: ReplayOptions): Check {
  return {
    ...check,
    launcher: (launcher ?? check.launcher) || undefined,
    testLauncher: (testLauncher ?? (launcher === undefined ? check.testLauncher : undefined)) || undefined,
    timeout: timeout ?? check.timeout,
  };
}

function judge(comparisons: readonly Comparison[], unset: readonly string[]): Pick<ReplayResult, "verdict" | "reason"> {
  const open = comparisons.find(({ verdict }) => verdict === "inconclusive");
  if (comparisons.some(({ verdict }) => verdict === "differs")) {
    if (unset.length === 0) return { verdict: "differs" };
    return {
      verdict: "inconclusive",
      reason: `The outcomes differ, but the check lacked ${list(unset)}. Set that, then replay.`,
    };
  }
  return open === undefined
    ? { verdict: "reproduced" }
    : { verdict: "inconclusive", reason: `"${open.name}" was not judged. ${open.reason}` };
}
