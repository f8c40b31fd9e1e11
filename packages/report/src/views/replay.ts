import { type Comparison, count, list, type ReplayResult, type ReplayVerdict } from "@loadbearing/model";
import { type Block, type Document, TONE_OF_STATUS } from "../document.ts";

const STATUS: Record<ReplayVerdict, Document["status"]> = { reproduced: 0, differs: 1, inconclusive: 3 };

export function viewReplay(result: ReplayResult): Document {
  const { verdict, comparisons, toolchainDifferences: tools } = result;
  const rows = comparisons.map((one) => [
    nameOf(one),
    one.recorded,
    one.replayed,
    { text: one.verdict, tone: TONE_OF_STATUS[STATUS[one.verdict]] },
  ]);
  const toolRows = tools.map(({ name, recorded = "not found", replayed = "not found" }) => [name, recorded, replayed]);
  const blocks: Block[] = [
    { type: "table", columns: ["what", "in the bundle", "here", "verdict"], rows },
    ...comparisons.flatMap(differences),
    tools.length === 0
      ? { type: "paragraph", text: "The toolchain has the same versions as the bundle's." }
      : { type: "table", title: "The toolchain differs", columns: ["tool", "in the bundle", "here"], rows: toolRows },
    { type: "paragraph", text: `The bundle says: ${result.original.headline}` },
  ];
  const mayBeTools = verdict === "differs" && tools.length > 0;
  return {
    status: STATUS[verdict],
    headline: headline(result),
    blocks,
    notShown: [],
    nextSteps: mayBeTools
      ? [{ text: "Replay with the bundle's toolchain. --launcher can run it in a container." }]
      : [],
    items: comparisons.map((one) => ({
      name: nameOf(one),
      verdict: one.verdict,
      failed: verdict !== "reproduced" && one.verdict === verdict,
      detail: one.reason ?? `${one.recorded} in the bundle, ${one.replayed} here`,
    })),
  };
}

function headline({ verdict, reason, comparisons, original }: ReplayResult): string {
  const differing = comparisons.filter((one) => one.verdict === "differs");
  switch (verdict) {
    case "reproduced":
      return `Reproduced: every outcome behind the bundle's verdict, ${original.verdict}, is the same here.`;
    case "differs": {
      const names =
        differing.length > 2 ? count(differing.length, "outcome") : list(differing.map((one) => `"${nameOf(one)}"`));
      return `Differs: ${names} ${differing.length === 1 ? "does" : "do"} not end here as in the bundle.`;
    }
    case "inconclusive":
      return `Inconclusive: ${reason}`;
  }
}

function differences(one: Comparison): Block[] {
  const reason: Block[] =
    one.reason === undefined ? [] : [{ type: "paragraph", text: `${nameOf(one)}: ${one.reason}` }];
  return [
    ...reason,
    { type: "failures", title: `Only in the bundle, ${nameOf(one)}`, failures: one.missing },
    { type: "failures", title: `Only here, ${nameOf(one)}`, failures: one.unexpected },
  ];
}

function nameOf({ name, check }: Comparison): string {
  return check === undefined ? name : `${name} [${check}]`;
}
