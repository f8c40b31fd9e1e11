import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { isFolder } from "@loadbearing/exec";
import { type Check, type CommonOptions, InterruptedError, type Result, UsageError } from "@loadbearing/model";
import {
  inputsThatAreNoWork,
  Lab,
  type LabOptions,
  rememberTimings,
  resolveChecks,
  suggestingReuse,
} from "@loadbearing/trial";
import { Workspace } from "@loadbearing/workspace";
import { keepEvidence } from "./evidence/bundle.ts";
import { type ReportFiles, reportPaths } from "./evidence/files.ts";

/** The real path of the folder that a job starts in. */
export function startFolder(options: CommonOptions): string {
  const path = resolve(options.cwd ?? ".");
  if (!isFolder(path)) throw new UsageError(`There is no folder ${path}.`);
  return realpathSync(path);
}

export async function withWorkspace<Value>(
  options: CommonOptions & ReportFiles,
  work: (workspace: Workspace) => Promise<Value>,
  open: (cwd: string) => Promise<Workspace> = (cwd) => Workspace.open(cwd),
): Promise<Value> {
  const workspace = await open(startFolder(options));
  // The reports of the last run are no part of the work that this one judges.
  const reports = reportPaths({ ...options, cwd: workspace.cwd });
  workspace.notWork.push(...reports.map(({ path }) => relative(workspace.root, path)));
  try {
    const value = await work(workspace);
    if (isResult(value)) await keepEvidence(workspace, value);
    return value;
  } catch (error) {
    if (!existsSync(workspace.git.dir)) throw new UsageError("The cache was deleted while this job ran. Run it again.");
    // Ctrl-C reaches git too, and its death is then no fault of ours.
    throw options.signal?.aborted && !(error instanceof InterruptedError) ? new InterruptedError() : error;
  } finally {
    await workspace.close();
  }
}

/** Opens the user's repository and resolves the checks, for the length of one job. */
export function withLab<Value>(options: LabOptions, work: (lab: Lab) => Promise<Value>): Promise<Value> {
  return withWorkspace(options, async (workspace) => {
    const checks = await resolveChecks(options, workspace);
    return inLab(workspace, checks, suggestingReuse(options, checks, workspace.root), work);
  });
}

/** The same with checks that are known already. */
export async function inLab<Value>(
  workspace: Workspace,
  checks: readonly Check[],
  options: LabOptions,
  work: (lab: Lab) => Promise<Value>,
): Promise<Value> {
  const inputs = checks.flatMap((check) => check.inputs);
  workspace.notWork.push(...(await inputsThatAreNoWork(inputs, workspace)));
  const lab = new Lab(workspace, checks, options);
  try {
    const value = await work(lab);
    if (isResult(value)) value.notes.unshift(...lab.warnings);
    return value;
  } finally {
    await rememberTimings(lab).catch(() => {}); // They only make a later plan better.
    await lab.close();
  }
}

function isResult(value: unknown): value is Result {
  return typeof value === "object" && value !== null && "schema" in value;
}
