import { constants } from "node:os";
import { resolve } from "node:path";
import type * as Api from "@loadbearing/api";
import { type CommonOptions, InterruptedError, type Result } from "@loadbearing/model";
import type { Command } from "commander";
import { showProgress } from "./progress.ts";
import { styleOf } from "./terminal.ts";

interface GlobalFlags {
  C?: string[];
  json?: boolean;
}

/**
 * Runs a job for a command: its progress, its result and its exit status. The job gets the command's flags as its
 * options. The library is loaded only now, which keeps `--help` and `--version` quick.
 */
export async function runJob<Options extends CommonOptions, Outcome extends Result = Result>(
  command: Command,
  job: (api: typeof Api, options: Options) => Promise<Outcome>,
): Promise<Outcome | undefined> {
  const levels = lineage(command).map((level) => level.opts<GlobalFlags>());
  const cwd = resolve(...levels.flatMap((flags) => flags.C ?? []));
  const [api, { renderTerminal, view }] = await Promise.all([
    import("@loadbearing/api"),
    import("@loadbearing/report"),
  ]);
  const print = (result: Result): void => {
    const asJson = levels.some((flags) => flags.json);
    process.stdout.write(
      asJson ? `${JSON.stringify(result, null, 2)}\n` : renderTerminal(result, styleOf(process.stdout)),
    );
  };

  const signal = abortOnSignals();
  const progress = await showProgress();
  try {
    const options = { ...command.opts<Options>(), cwd, signal, onProgress: progress.report };
    const result = await job(api, options).finally(progress.stop);
    print(result);
    process.exitCode = view(result).status;
    return result;
  } catch (error) {
    if (!signal.aborted) throw error;
    if (error instanceof InterruptedError && error.partial !== undefined) print(error.partial);
    console.error("loadbearing: Interrupted. Finished trials are cached, so the same command goes on from here.");
    process.exitCode = 128 + constants.signals[signal.reason as NodeJS.Signals];
    return undefined;
  }
}

function lineage(command: Command): Command[] {
  return command.parent === null ? [command] : [...lineage(command.parent), command];
}

/** Steps run in process groups of their own, which the terminal's signals do not reach. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(name, () => controller.abort(name));
  return controller.signal;
}
