// Plain JavaScript, because it runs before tsx is installed.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function installedTool(name) {
  return join(root, "node_modules", ".bin", name);
}

export function installDependenciesIfMissing() {
  if (["nx", "tsdown", "tsx", "vitest"].every((name) => existsSync(installedTool(name)))) return;
  // Inside `npm install -g git+…` this inherits global mode and would skip the dev dependencies.
  const local = ["--include=dev", "--global=false", "--location=project", "--install-links=false"];
  execFileSync("npm", ["ci", "--ignore-scripts", ...local], { cwd: root, stdio: ["ignore", 2, 2] });
}
