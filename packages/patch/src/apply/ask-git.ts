import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Workspace } from "@loadbearing/workspace";
import { type Bytes, fromBuffer, toBuffer } from "../bytes.ts";
import type { FilePatch } from "../patch.ts";
import { inScratchFolder } from "../scratch.ts";

/** What `current` becomes with the changes from `original` to `intended`; `undefined` if they conflict. */
export function mergeThreeWay(
  workspace: Workspace,
  sides: { current: Bytes; original: Bytes; intended: Bytes },
): Promise<Bytes | undefined> {
  return inScratchFolder(workspace, async (folder) => {
    for (const [name, content] of Object.entries(sides)) await writeFile(join(folder, name), content, "latin1");
    const paths = ["current", "original", "intended"].map((name) => join(folder, name));
    const merged = await workspace.git.attempt(["merge-file", "--stdout", ...paths]);
    return merged.exitCode === 0 ? fromBuffer(merged.stdout) : undefined;
  });
}

/** The id of the blob that a binary patch makes of `current`; `undefined` if its data is damaged. */
export function applyBinaryData(
  workspace: Workspace,
  { binary, oldId, newId }: FilePatch,
  current: Bytes | undefined,
): Promise<string | undefined> {
  return inScratchFolder(workspace, async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    if (current !== undefined) {
      const id = await workspace.trees.store(toBuffer(current));
      await workspace.git.bytes(["update-index", "--add", "--cacheinfo", `100644,${id},file`], { env });
    }
    const ids = binary?.reversed ? `${newId}..${oldId}` : `${oldId}..${newId}`;
    const mode = current === undefined ? `${binary?.reversed ? "deleted" : "new"} file mode 100644\n` : "";
    const input = `diff --git a/file b/file\n${mode}index ${ids}\nGIT binary patch\n${binary?.data}`;
    const applied = await workspace.git.attempt(["apply", "--cached", ...(binary?.reversed ? ["--reverse"] : [])], {
      env,
      input,
    });
    if (applied.exitCode !== 0) return undefined;
    const [, id] = (await workspace.git.text(["ls-files", "--stage"], { env })).split(" ");
    return id;
  });
}
