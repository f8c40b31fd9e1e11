import { count, list, type MemberVerdict, type PulledMember, type SymbolsPullResult } from "@loadbearing/model";
import { type Block, type Cell, code, type Document, type Tone } from "../document.ts";

const STATUS = { "load-bearing": 0, surveyed: 0, "not-load-bearing": 1, "wrong-failure": 1, inconclusive: 3 } as const;
const TONE: Record<MemberVerdict, Tone> = {
  "load-bearing": "good",
  "changes-output": "unsure",
  "not-needed": "quiet",
  inconclusive: "unsure",
};

export function viewPull(result: SymbolsPullResult): Document {
  const { members, verdict, control } = result;
  const nameOf = namer(members);
  const isSurvey = verdict === "surveyed";
  const blocks: Block[] = [];
  if (members.length > 0) {
    const rows = members.map((member): Cell[] => [
      code(nameOf(member)),
      { text: member.verdict, tone: TONE[member.verdict] },
      member.basis,
      effect(member),
    ]);
    blocks.push({ type: "table", columns: ["member", "verdict", "basis", "without it"], rows });
  }
  if (!isSurvey) blocks.push(...members.flatMap((member) => details(member, nameOf(member))));
  if (control.failures.length > 0)
    blocks.push({ type: "failures", title: "With the untouched archive", failures: control.failures });
  const ran = `${count(result.relinks, "link")} in all${result.toolchain.map(({ version }) => `, by ${version}`).join("")}.`;
  if (control.status === "pass")
    blocks.push({
      type: "paragraph",
      text: `Control: the archive links when it is rewritten with nothing removed. ${ran}`,
    });

  const predicted = members.filter(({ basis }) => basis === "predicted").length;
  return {
    status: STATUS[verdict],
    headline: headline(result, nameOf),
    blocks,
    notShown:
      predicted === 0
        ? []
        : [`A link of its own for ${count(predicted, "predicted member")}. --exhaustive relinks them all.`],
    nextSteps: [],
    items: members.map((member) => ({
      name: nameOf(member),
      verdict: member.verdict,
      failed: STATUS[verdict] !== 0 && (verdict === "wrong-failure" || member.verdict !== "load-bearing"),
      detail: member.reason,
    })),
  };
}

/** Namesakes are told apart by their position. */
function namer(members: readonly PulledMember[]): (member: PulledMember) => string {
  const seen = new Set<string>();
  const repeated = new Set(members.map(({ member }) => member).filter((name) => seen.has(name) || !seen.add(name)));
  return ({ member, index }) => (repeated.has(member) ? `${member} (index ${index})` : member);
}

function headline(
  { verdict, members, archive, link, reason }: SymbolsPullResult,
  nameOf: (member: PulledMember) => string,
): string {
  const those = (wanted: (member: PulledMember) => boolean): string => list(members.filter(wanted).map(nameOf), "or");
  switch (verdict) {
    case "load-bearing":
      return `Load-bearing: ${link.target} does not link without ${those(() => true)}, and links with the untouched ${archive}.`;
    case "not-load-bearing":
      return `Not load-bearing: ${link.target} still links without ${those((member) => member.verdict !== "load-bearing")}.`;
    case "wrong-failure":
      return `Wrong failure: ${reason}`;
    case "inconclusive":
      return `Inconclusive: ${reason}`;
    case "surveyed": {
      const tally = Object.keys(TONE).flatMap((kind) => {
        const amount = members.filter((member) => member.verdict === kind).length;
        return amount === 0 ? [] : [`${amount} ${kind}`];
      });
      return `Surveyed ${count(members.length, "member")} of ${archive} in the link of ${link.target}${tally.length > 0 ? `: ${list(tally)}` : ""}.`;
    }
  }
}

function effect({ verdict, reason, undefined: missing, supplied, failures, extracted }: PulledMember): string {
  if (reason !== undefined) return reason;
  if (verdict === "not-needed")
    return extracted === false ? "the same bytes: the linker never takes it" : "the same bytes";
  if (verdict === "load-bearing")
    return missing.length > 0 ? count(missing.length, "undefined symbol") : (failures[0]?.message ?? "the link fails");
  if (missing.length > 0) return `links, with ${count(missing.length, "symbol")} left undefined`;
  return supplied.length > 0
    ? `links, with ${count(supplied.length, "symbol")} from elsewhere`
    : "links, to other bytes";
}

function details({ undefined: missing, supplied, chain, failures, verdict }: PulledMember, name: string): Block[] {
  const blocks: Block[] = [];
  // Linkers may blame a temporary file, so the referrers of the symbol tables stand in for their lines.
  const referrers = new Map<string | undefined, string[]>(
    missing.map(({ demangled, referencedBy }) => [demangled, referencedBy]),
  );
  const told = failures.map((failure) => {
    const lines = (referrers.get(failure.symbol) ?? []).map((referrer) => `referenced by ${referrer}`);
    return lines.length === 0 ? failure : { ...failure, excerpt: lines.join("\n") };
  });
  if (told.length > 0) blocks.push({ type: "failures", title: `Without ${name}`, failures: told });
  if (verdict !== "load-bearing" && missing.length > 0) {
    const rows = missing.map(({ demangled, referencedBy }) => [code(demangled), code(referencedBy.join(", "))]);
    blocks.push({ type: "table", title: `Left undefined without ${name}`, columns: ["symbol", "referenced by"], rows });
  }
  if (supplied.length > 0) {
    const rows = supplied.map(({ demangled, by }) => [code(demangled), code(by)]);
    blocks.push({ type: "table", title: `Supplied instead of ${name}`, columns: ["symbol", "by"], rows });
  }
  if (chain.length > 0) {
    const steps = chain.map(({ demangled, to }) => `  needs ${demangled}\n${to}`);
    blocks.push({ type: "code", title: `What pulls ${name} in`, text: [chain[0]?.from, ...steps].join("\n") });
  }
  return blocks;
}
