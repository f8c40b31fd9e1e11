import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UNTRANSLATED } from "./environment.ts";
import { lastLines } from "./lines.ts";
import { type Finished, type RunOptions, runProcess } from "./process.ts";
import { quote, quoteAll } from "./shell.ts";

export interface Launcher {
  /** Shell text that the command is appended to, such as `srun -p gpu`. */
  command: string;
  /** What `{dir}` stands for. */
  dir: string;
  /** What `{root}` stands for. */
  root: string;
  /** A folder under `dir` for the scripts that we hand over. */
  controlDir: string;
}

/** The launcher did not run the command to its end, so nothing is known about the command. */
export class LauncherError extends Error {
  override readonly name = "LauncherError";
}

const ATTEMPTS = 3;

/**
 * Runs a program behind a launcher. It is handed over as a script, which survives the re-quoting of ssh and the
 * fresh environment of a container. A launcher's own failure exits like a failing program, so only the status that
 * the script writes down counts.
 */
export async function launch(launcher: Launcher, argv: readonly string[], options: RunOptions): Promise<Finished> {
  await mkdir(launcher.controlDir, { recursive: true });
  const script = join(launcher.controlDir, `${randomUUID()}.sh`);
  const statusFile = `${script}.status`;
  await writeFile(script, scriptFor(argv, options, statusFile));
  const prefix = launcher.command.replaceAll(/\{(dir|root)\}/g, (_, name: "dir" | "root") => quote(launcher[name]));
  try {
    for (let attempt = 1; ; attempt++) {
      const run = await runProcess(["sh", "-c", `${prefix} sh ${quote(script)}`], { ...options, env: {} });
      if (run.exitCode === null) return run;
      const status = await readFile(statusFile, "utf8").catch(() => "");
      if (/^\d+\n$/.test(status)) return { ...run, exitCode: Number(status) };
      if (attempt < ATTEMPTS) continue;
      const said = options.log === undefined ? run.stderr.trim() : await lastLines(options.log, 5);
      throw new LauncherError(`The launcher failed ${ATTEMPTS} times, last with status ${run.exitCode}: ${said}`);
    }
  } finally {
    await Promise.all([script, statusFile].map((file) => rm(file, { force: true })));
  }
}

function scriptFor(argv: readonly string[], options: RunOptions, statusFile: string): string {
  const exports = Object.entries({ ...UNTRANSLATED, ...options.env }).map(
    ([name, value]) => `export ${name}=${quote(value)}`,
  );
  return [`cd ${quote(options.cwd)} || exit`, ...exports, quoteAll(argv), `echo $? >${quote(statusFile)}`, ""].join(
    "\n",
  );
}
