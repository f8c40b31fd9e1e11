import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "@loadbearing/model";
import { CheckoutError, GitError, type Workspace } from "@loadbearing/workspace";

/** Writes a tree into an empty folder as plain files, submodules included. */
export async function exportTree(workspace: Workspace, tree: string, folder: string): Promise<void> {
  try {
    await (await workspace.openCheckout(folder)).switchTo({ tree });
  } catch (error) {
    if (!(error instanceof CheckoutError || error instanceof GitError)) throw error;
    throw new UsageError(`The tree cannot be written whole to ${folder}. ${error.message}`);
  } finally {
    await removeRepositories(folder);
  }
}

/** They borrow objects from the workspace, which does not outlast the job. */
async function removeRepositories(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === ".git") await rm(path, { recursive: true });
    else if (entry.isDirectory()) await removeRepositories(path);
  }
}
