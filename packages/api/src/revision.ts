import { shortId, UsageError } from "@loadbearing/model";
import { loadCarry } from "@loadbearing/patch";
import type { Lab } from "@loadbearing/trial";
import type { Revision } from "@loadbearing/workspace";

/** The tree that `--rev` and `--carry` name, and what to call it. */
export async function chooseRevision(
  { workspace }: Lab,
  options: { rev?: string; carry?: string[] },
): Promise<{ revision: Revision; subject: string }> {
  const carry = await loadCarry(workspace, options.carry ?? [], {});
  const start = options.rev === undefined ? await workspace.workingTree() : await workspace.commit(options.rev);
  const isNamed = options.rev !== undefined && !start.commit?.startsWith(options.rev);
  const name =
    options.rev === undefined ? "the working tree" : isNamed ? options.rev : `commit ${shortId(start.commit ?? "")}`;
  const carried = await carry.applyTo(start.tree);
  if (carried.status === "conflict") throw new UsageError(`--carry does not apply to ${name}: ${carried.reason}`);
  const subject = carried.tree === start.tree ? name : `${name} with the carried changes`;
  return { revision: { tree: carried.tree, commit: start.commit }, subject };
}
