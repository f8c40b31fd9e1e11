// Judges every member with few links. A member's verdict is predicted only where the linker's trace and the symbol
// tables leave no other answer, and a real link backs each kind of prediction. Every other member is relinked.
import { definitionsOf } from "./graph.ts";
import { type Control, type Judgement, relinkWithout } from "./judge.ts";
import { predictFailures } from "./predict-failures.ts";

export async function predict(control: Control): Promise<Map<number, Judgement>> {
  const kinds = await Promise.all([predictUnneeded(control), predictFailures(control)]);
  return new Map(kinds.flatMap((judgements) => [...judgements]));
}

/** The members that the linker never took are removed all at once, and the output must stay the same. */
async function predictUnneeded(control: Control): Promise<Map<number, Judgement>> {
  const { graph, members } = control;
  const untaken = members.filter(({ member }) => graph.member(member.index) === undefined);
  // lld orders its symbol table by first sight, even in a member that it leaves, so a shared name can move bytes.
  const isSeen = (name: string): boolean =>
    graph.definers(name).length + graph.referrers(name).length + graph.weakReferrers(name).length > 0;
  const strangers = untaken.filter((table) => table.unreadable === undefined && !definitionsOf(table).some(isSeen));
  for (const group of strangers.length < untaken.length ? [untaken, strangers] : [untaken]) {
    const indices = group.map(({ member }) => member.index);
    if (indices.length < 2) break;
    const { verdict, reason } = await relinkWithout(control, indices);
    if (verdict === "not-needed")
      return new Map(indices.map((index) => [index, { verdict, reason, basis: "predicted" }]));
  }
  return new Map();
}
