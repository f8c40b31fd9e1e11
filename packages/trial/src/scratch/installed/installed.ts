import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { delimiter, dirname, join, relative } from "node:path";
import { cacheRoot, type Environment, inheritedEnvironment, type Runner } from "@loadbearing/exec";
import type { Check } from "@loadbearing/model";
import type { Workspace } from "@loadbearing/workspace";
import { commandsOf } from "../../checks/resolve.ts";
import { namedWords } from "../../checks/words.ts";
import { type Entry, leadsBack, listEntries, placeEntries, readManifest, stateOfFolder } from "./node-modules.ts";
import { askPython, interpreterOf, namedEnvironments } from "./python.ts";

/** A check that installs for itself would write through our links. */
const INSTALLS_NODE =
  /\b(npm|pnpm|yarn|bun)\s+(-\S+\s+)*(ci|i|install|install-test|clean-install|add|update|rebuild|prune)(\s|$|;)|\byarn(\s+--\S+)*\s*($|&&|;)/m;
const INSTALLS_PYTHON =
  /\bpip3?\s+(un)?install\b|-m\s+venv\b|\bvirtualenv\b|\buv\s+(sync|venv|run)\b|\bpoetry\s+install\b/;

/** The JavaScript and Python dependencies that the user has installed, which a check needs and git doesn't hold. */
export class Installed {
  /** What may still make a trial run the user's code in place of the scratch tree's. */
  readonly warnings: string[] = [];
  readonly #workspace: Workspace;
  readonly #check: Check;
  readonly #env: Environment;
  /** By their folders, from the root. */
  readonly #nodeModules = new Map<string, Entry[]>();
  #environments: string[] = [];
  /** The folders of the user's checkout that Python would import from, from the root. */
  #importFolders: string[] = [];

  constructor(workspace: Workspace, check: Check) {
    this.#workspace = workspace;
    this.#check = check;
    this.#env = { ...inheritedEnvironment(), ...check.env };
  }

  /** What `place` may put in a scratch tree, from the root. */
  get paths(): string[] {
    return [...this.#nodeModules.keys(), ...this.#environments];
  }

  /** Call it once, before `place`. It gives what is installed, for the cache key. */
  async survey(runner: Runner, cwd: string): Promise<unknown> {
    if (this.#workspace.user === undefined || this.#workspace.user.isBare) return undefined;
    const words = commandsOf(this.#check).flatMap((command) => namedWords(command, this.#env));
    return [await this.#surveyNode(), await this.#surveyPython(words, runner, cwd)];
  }

  async place(scratchRoot: string): Promise<void> {
    const { root } = this.#workspace;
    const fits = (path: string): boolean =>
      existsSync(join(scratchRoot, dirname(path))) && !existsSync(join(scratchRoot, path));
    for (const [folder, entries] of this.#nodeModules) if (fits(folder)) await placeEntries(entries, root, scratchRoot);
    for (const folder of this.#environments)
      if (fits(folder)) await symlink(join(root, folder), join(scratchRoot, folder));
  }

  variables(scratchRoot: string): Environment {
    // Python would otherwise write its bytecode into a virtual environment in the user's checkout.
    const variables: Environment = { PYTHONDONTWRITEBYTECODE: this.#env.PYTHONDONTWRITEBYTECODE ?? "1" };
    if (this.#importFolders.length === 0) return variables;
    const folders = [...this.#importFolders.map((folder) => join(scratchRoot, folder)), this.#env.PYTHONPATH];
    return { ...variables, PYTHONPATH: folders.filter(Boolean).join(delimiter) };
  }

  async #surveyNode(): Promise<unknown> {
    const { root, user } = this.#workspace;
    const commands = commandsOf(this.#check).join("\n");
    const scripts = Object.entries(readManifest(root).scripts ?? {})
      .filter(([name]) => commands.split(/\s+/).includes(name.replace(/^(pre|post)/, "")))
      .map(([, script]) => script);
    if (INSTALLS_NODE.test([commands, ...scripts].join("\n"))) return undefined;
    const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
    const manifests = (await user?.git.fields([...listing, "--", "*/package.json"])) ?? [];
    const folders = [".", ...manifests.map((path) => dirname(path))]
      .filter((folder) => !folder.split("/").includes("node_modules"))
      .map((folder) => join(folder, "node_modules"))
      .filter((folder) => existsSync(join(root, folder)) && !this.#isInput(folder));
    for (const folder of folders) this.#nodeModules.set(folder, listEntries(root, folder));

    for (const { importer, imported } of leadsBack([...this.#nodeModules.values()].flat(), root)) {
      this.warnings.push(
        `The installed package ${importer} depends on the workspace package ${imported}, and that link leads back to your checkout, not to the tree under test. Give --input node_modules to build with a copy.`,
      );
    }
    return folders.map((folder) => [folder, stateOfFolder(join(root, folder))]);
  }

  async #surveyPython(words: readonly string[], runner: Runner, cwd: string): Promise<unknown> {
    const { root } = this.#workspace;
    const interpreter = interpreterOf(words, root);
    if (interpreter === undefined || INSTALLS_PYTHON.test(commandsOf(this.#check).join("\n"))) return undefined;
    this.#environments = namedEnvironments(words, root).filter((folder) => !this.#isInput(folder));
    const found = await askPython(interpreter, runner, cwd);
    if (found === undefined) return undefined;

    const isUnder = (parent: string, path: string): boolean => !/^\.\.(\/|$)/.test(relative(parent, path));
    const notProjects = [found.prefix, cacheRoot()].filter((folder) => folder !== root && isUnder(root, folder));
    const own = found.folders.filter(
      (path) => isUnder(root, path) && !notProjects.some((other) => isUnder(other, path)),
    );
    this.#importFolders = [...new Set(own.map((path) => relative(root, path)))];
    for (const folder of this.#importFolders) {
      this.warnings.push(
        `An editable install or PYTHONPATH leads back to your checkout, ${join(root, folder)}. The same folder of the tree under test was put first on PYTHONPATH, but a module that it lacks, or that an import hook loads, still comes from your checkout.`,
      );
    }
    return [found.installed, this.#importFolders];
  }

  #isInput(path: string): boolean {
    return this.#check.inputs.some((input) => `${path}/`.startsWith(`${input}/`));
  }
}
