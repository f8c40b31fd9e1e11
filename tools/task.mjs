// Runs a target of project.json through nx, straight after a clone too.
import { spawnSync } from "node:child_process";
import { installDependenciesIfMissing, installedTool, root } from "./dependencies.mjs";

installDependenciesIfMissing();
const [target, ...rest] = process.argv.slice(2);
const args = ["run", `loadbearing:${target}`, "--output-style=stream-without-prefixes", ...rest];
// nx turns colour on for its tasks unless told otherwise, even in a pipe.
const colour = process.stdout.isTTY && !process.env.NO_COLOR ? {} : { FORCE_COLOR: "0" };
const env = { ...process.env, ...colour };
process.exitCode = spawnSync(installedTool("nx"), args, { cwd: root, env, stdio: "inherit" }).status ?? 1;
