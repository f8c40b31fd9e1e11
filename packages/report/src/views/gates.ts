import {
  count,
  type GatesDefinesResult,
  type GatesMacroResult,
  type GatesUsesResult,
  groupBy,
  list,
  type SiteState,
  type UsedName,
} from "@loadbearing/model";
import { type Block, type Cell, code, type Document, type Tone } from "../document.ts";

const STATES: Record<SiteState, Tone | undefined> = {
  active: "good",
  inactive: undefined,
  mixed: "unsure",
  "not-built": "quiet",
  inconclusive: "unsure",
};
const MOST_USES = 6;

export function viewGatesMacro({ name, sites, subject, reason }: GatesMacroResult): Document {
  const states = (Object.keys(STATES) as SiteState[]).filter((state) => sites.some((site) => site.state === state));
  const byFile = [...groupBy(sites, ({ file }) => file)];
  const amount = (own: typeof sites, state: SiteState): number => own.filter((site) => site.state === state).length;
  const summary = list(states.map((state) => `${amount(sites, state)} ${state.replace("-", " ")}`));
  const blocks: Block[] = [
    {
      type: "table",
      columns: ["file", "sites", ...states],
      rows: byFile.map(([file, own]) => [
        code(file),
        String(own.length),
        ...states.map((state) => String(amount(own, state))),
      ]),
    },
    {
      type: "table",
      title: "Sites",
      columns: ["line", "branch", "conditional"],
      rows: sites.map(({ file, line, state, text }) => [
        code(`${file}:${line}`),
        { text: state, tone: STATES[state] },
        code(text),
      ]),
    },
  ];
  return document(reason, {
    status: 0,
    headline:
      sites.length === 0
        ? `No conditional in ${subject} tests ${name}.`
        : `${name} is tested at ${count(sites.length, "site")} in ${count(byFile.length, "file")}: ${summary}.`,
    blocks: sites.length === 0 ? [] : blocks,
    items: sites.map(({ file, line, state }) => ({ name: `${file}:${line}`, verdict: state, failed: false })),
  });
}

export function viewGatesDefines({ missing, reference, other, reason }: GatesDefinesResult): Document {
  const live = missing.filter((name) => name.live).map(({ name }) => name);
  const lacks = `${other} lacks ${count(missing.length, "macro")} of ${reference}`;
  const used = live.length > 3 ? `${live.length} of them` : list(live);
  return document(live.length > 0 ? undefined : reason, {
    status: live.length > 0 ? 1 : 0,
    headline:
      missing.length === 0
        ? `None missing: ${other} defines all that ${reference} does.`
        : live.length === 0
          ? `None live: ${lacks}, and this configuration compiles no use of ${missing.length === 1 ? "it" : "any"}.`
          : `Live: ${lacks}, and this configuration compiles a use of ${used}.`,
    blocks: missing.length === 0 ? [] : [usesTable(missing, "bad", reason)],
    items: missing.map((name) => ({ name: name.name, verdict: wordFor(name, reason), failed: name.live })),
  });
}

export function viewGatesUses({ names, reason }: GatesUsesResult): Document {
  const live = names.filter((name) => name.live).map(({ name }) => name);
  const all = names.map(({ name }) => name);
  return document(reason, {
    status: 0,
    headline:
      live.length === 0
        ? `None live: this configuration compiles no use of ${list(all, "or")}.`
        : `Live: this configuration compiles a use of ${list(live)}.`,
    blocks: [usesTable(names, "good", reason)],
    items: names.map((name) => ({ name: name.name, verdict: wordFor(name, reason), failed: false })),
  });
}

function notLive(doubt: string | undefined): string {
  return doubt === undefined ? "not compiled" : "not seen compiled";
}

function wordFor({ live, uses }: UsedName, doubt: string | undefined): string {
  return live ? "live" : uses.length === 0 ? "unused" : notLive(doubt);
}

function usesTable(names: readonly UsedName[], liveTone: Tone, doubt: string | undefined): Block {
  const state = (live: boolean): Cell =>
    live ? { text: "live", tone: liveTone } : { text: notLive(doubt), tone: "quiet" };
  const rows = names.flatMap(({ name, uses }): Cell[][] => {
    if (uses.length === 0) return [[code(name), "", { text: "unused", tone: "quiet" }]];
    const shown = uses.toSorted((a, b) => Number(b.live) - Number(a.live)).slice(0, MOST_USES);
    const own = shown.map(({ file, line, live }, at) => [
      at === 0 ? code(name) : "",
      code(`${file}:${line}`),
      state(live),
    ]);
    return uses.length === shown.length ? own : [...own, ["", `and ${uses.length - shown.length} more`, ""]];
  });
  return { type: "table", columns: ["name", "use", "state"], rows };
}

/** With a `doubt`, some unit was not read, and the answer stands only for the others. */
function document(doubt: string | undefined, answer: Omit<Document, "notShown" | "nextSteps">): Document {
  return {
    ...answer,
    ...(doubt !== undefined && { status: 3, headline: `Inconclusive: ${doubt}` }),
    notShown: [],
    nextSteps: [],
  };
}
