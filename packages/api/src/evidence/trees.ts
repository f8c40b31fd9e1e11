// A job's trees end with its private repository. So that a bundle can be made later, as from a saved result, each tree
// that a verdict rests on is kept in the cache as a patch against a commit that other clones have too.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "@loadbearing/exec";
import { type Result, UsageError } from "@loadbearing/model";
import { changeOf, decisiveTrials, evidenceOf, isObjectId, type TreeRecipe } from "@loadbearing/report";
import type { Workspace } from "@loadbearing/workspace";

/** Binary files go as text too: git would compress them, and then no secret in one could be found. */
const EXACT = ["--text", "-U0"];
const READABLE = ["-U3"];

type Route = Omit<TreeRecipe, "patch">;

export async function keepTrees(workspace: Workspace, result: Result): Promise<void> {
  const change = routeOfChange(result);
  for (const route of routesOf(result)) await keep(workspace, route, EXACT);
  if (change !== undefined) await keep(workspace, change, READABLE);
}

export async function recallTrees(result: Result): Promise<{ trees: TreeRecipe[]; change: Buffer | undefined }> {
  const change = routeOfChange(result);
  const trees: TreeRecipe[] = [];
  for (const route of routesOf(result)) {
    const patch = await recall(route, EXACT);
    if (patch.length > 0) trees.push({ ...route, patch });
  }
  return { trees, change: change === undefined ? undefined : await recall(change, READABLE) };
}

function routesOf(result: Result): Route[] {
  const change = changeOf(result);
  const evidence = evidenceOf(result);
  const base = change?.baseCommit ?? change?.baseTree;
  const wanted = [
    ...(evidence === undefined ? [] : decisiveTrials(evidence)).map(({ tree, commit }) => ({
      tree,
      from: base ?? commit,
    })),
    ...(change === undefined ? [] : [change.baseTree, change.headTree]).map((tree) => ({ tree, from: base })),
  ];
  const routes = wanted.filter((route): route is Route => isObjectId(route.tree) && isObjectId(route.from));
  return [...new Map(routes.map((route) => [route.tree, route])).values()];
}

function routeOfChange(result: Result): Route | undefined {
  const { baseTree: from, headTree: tree } = changeOf(result) ?? {};
  return isObjectId(from) && isObjectId(tree) ? { from, tree } : undefined;
}

async function keep(workspace: Workspace, route: Route, form: string[]): Promise<void> {
  const path = pathOf(route, form);
  if (existsSync(path)) return;
  const diff = ["diff-tree", "-p", "--find-renames", "--full-index", ...form, route.from, route.tree];
  const { exitCode, stdout } = await workspace.git.attempt(diff);
  // A partial clone may lack a file. That spoils only a bundle, which will say so.
  if (exitCode !== 0) return;
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, stdout);
  await rename(draft, path);
}

function recall(route: Route, form: string[]): Promise<Buffer> {
  return readFile(pathOf(route, form)).catch(() => {
    throw new UsageError(
      "A bundle carries the trees that were built, and this cache does not have them. Run the job again with --bundle.",
    );
  });
}

/** Beside the logs, which they should last as long as. */
function pathOf({ from, tree }: Route, form: string[]): string {
  return join(cacheFolder("logs"), `${from}-${tree}.${form === EXACT ? "patch" : "diff"}`);
}
