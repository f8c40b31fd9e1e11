// npm runs this before it packs, and when it installs from git. Output goes to stderr, as `npm pack --json` owns stdout.
import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { installDependenciesIfMissing, installedTool, root } from "./dependencies.mjs";

/**
 * For `npm install -g git+…`, npm prepares a temporary clone with an inner install that inherits global mode. That
 * links the clone into the prefix, and the real install is then unpacked through the link and deleted with the clone.
 */
function unlinkTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (!fromGit || isGlobal !== "true" || !prefix) return;
  const installed = join(prefix, "lib", "node_modules", "loadbearing");
  if (!lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  if (realpathSync(installed) !== realpathSync(root)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

unlinkTemporaryClone();
installDependenciesIfMissing();
execFileSync(installedTool("tsdown"), { cwd: root, stdio: ["ignore", 2, 2] });
