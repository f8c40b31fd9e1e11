import {
  type AuditedSymbol,
  type AuditRule,
  count,
  groupBy,
  list,
  type SymbolRow,
  type SymbolsAuditResult,
  type SymbolsDiffResult,
  type SymbolsListResult,
  type SymbolsWhyResult,
  type UnreadMember,
  type VersionedSymbol,
} from "@loadbearing/model";
import { type Block, type Cell, code, type Document } from "../document.ts";

export function viewList({ symbols, instances = [], unknown, files, match }: SymbolsListResult): Document {
  const place = ({ file, member }: SymbolRow): string =>
    member === null ? file : files.length > 1 ? `${file}(${member})` : member;
  const tally = [...groupBy(symbols, ({ type }) => type)].map(([type, rows]) => `${rows.length} ${type}`);
  const where = files.length === 1 ? files[0] : count(files.length, "file");
  return {
    status: 0,
    headline: `${count(symbols.length, "symbol")} in ${where}${match === undefined ? "" : ` with "${match}"`}${tally.length > 0 ? `: ${list(tally)}` : ""}.`,
    blocks: [
      ...table(
        undefined,
        ["in", "type", "symbol"],
        symbols.map((row) => [code(place(row)), row.type, spelt(row)]),
      ),
      ...table(
        "Instances defined",
        ["template", "count", "arguments"],
        instances.map((each) => [
          code(each.template),
          String(each.arguments.length),
          code(each.arguments.map((text) => `<${text}>`).join(" ")),
        ]),
      ),
      ...unknownTable(unknown),
    ],
    notShown: [],
    nextSteps: [],
    items: [],
  };
}

export function viewWhy({ verdict, reason, link, undefined: missing, failures }: SymbolsWhyResult): Document {
  // Symbols that one act would mend stand together.
  const causes = [...groupBy(missing, ({ cause, where, detail }) => JSON.stringify([cause, where, detail])).values()];
  const explained = causes.flatMap((same): Block[] => [
    { type: "paragraph", text: `${same[0]?.cause}: ${same[0]?.detail}` },
    {
      type: "code",
      text: same
        .flatMap(({ demangled, referencedBy }) => [
          demangled,
          ...referencedBy.map((referrer) => `  referenced by ${referrer}`),
        ])
        .join("\n"),
    },
  ]);
  const summary =
    causes.length < 3
      ? []
      : causes.map((same) => [same[0]?.cause ?? "", String(same.length), code(same[0]?.where ?? "")]);
  // The other causes' details already say what to do.
  const steps = missing
    .filter(({ cause }) => cause === "not-compiled")
    .map(({ where }) => `Add ${where} to ${link.target}, or to a library that it links.`);
  const others = failures.filter(({ message }) => !/undefined/i.test(message));
  const headlines = {
    links: `Links: ${link.target} has no undefined symbol.`,
    undefined: `Undefined: ${link.target} does not link, with ${count(missing.length, "undefined symbol")}.`,
    inconclusive: `Inconclusive: ${reason}`,
  };
  return {
    status: ({ links: 0, undefined: 1, inconclusive: 3 } as const)[verdict],
    headline: headlines[verdict],
    blocks: [
      ...table(undefined, ["cause", "symbols", "where to act"], summary),
      ...explained,
      ...(others.length > 0 ? [{ type: "failures", title: "The linker also said", failures: others } as const] : []),
    ],
    notShown:
      missing.length === 0
        ? []
        : ["That acting on a cause mends the link: causes are read from symbol tables and sources."],
    nextSteps: [...new Set(steps)].map((text) => ({ text })),
    items: missing.map(({ demangled, cause, detail }) => ({ name: demangled, verdict: cause, failed: true, detail })),
  };
}

export function viewDiff(result: SymbolsDiffResult): Document {
  const { verdict, added, removed, changed } = result;
  const rows: Cell[][] = [
    ...removed.map((symbol): Cell[] => [{ text: "removed", tone: "bad" }, spelt(symbol), ""]),
    ...changed.map((symbol): Cell[] => {
      const { old, new: now } = symbol;
      const types = old.type === now.type ? [] : [`type ${old.type} to ${now.type}`];
      const sizes = old.size === now.size ? [] : [`${old.size} to ${count(now.size, "byte")}`];
      return [{ text: "changed", tone: "unsure" }, spelt(symbol), [...types, ...sizes].join(", ")];
    }),
    ...added.map((symbol): Cell[] => [{ text: "added", tone: "good" }, spelt(symbol), ""]),
  ];
  const tally = `${removed.length} removed, ${changed.length} changed and ${added.length} added`;
  return {
    status: ({ "none-removed": 0, removed: 1, inconclusive: 3 } as const)[verdict],
    headline:
      verdict === "inconclusive"
        ? `Inconclusive: ${result.reason}`
        : `Global definitions from ${result.old} to ${result.new}: ${tally}.`,
    blocks: [...table(undefined, ["change", "symbol", "how"], rows), ...unknownTable(result.unknown)],
    notShown: [],
    nextSteps: [],
    items: Object.entries({ removed, changed, added }).flatMap(([change, symbols]) =>
      symbols.map(({ demangled, version = "" }) => ({
        name: demangled + version,
        verdict: change,
        failed: change === "removed" && verdict === "removed",
      })),
    ),
  };
}

export function viewAudit({
  verdict,
  reason,
  duplicates,
  unresolved,
  rules,
  unknown,
  files,
}: SymbolsAuditResult): Document {
  const rowsOf = (symbols: readonly AuditedSymbol[]): Cell[][] =>
    symbols.map(({ demangled, members, places }) => [
      code(demangled),
      (files.length > 1 ? places : members).join(", "),
    ]);
  const ruleName = ({ rule, text }: AuditRule): string => `--${rule} ${text}`;
  const broken = rules.filter((rule) => rule.verdict === "broken");
  const tones = { holds: "good", broken: "bad", inconclusive: "unsure" } as const;
  const found = [
    ...(duplicates.length > 0 ? [count(duplicates.length, "duplicate strong definition")] : []),
    ...(broken.length > 0 ? [count(broken.length, "broken rule")] : []),
  ];
  const headlines = {
    clean: `Clean: no duplicate strong definition${rules.length > 0 ? ", and every rule holds" : ""}.`,
    findings: `Findings: ${list(found)}.`,
    inconclusive: `Inconclusive: ${reason}`,
  };
  return {
    status: ({ clean: 0, findings: 1, inconclusive: 3 } as const)[verdict],
    headline: headlines[verdict],
    blocks: [
      ...table(
        undefined,
        ["rule", "verdict", "found"],
        rules.map((rule) => [
          code(ruleName(rule)),
          { text: rule.verdict, tone: tones[rule.verdict] },
          ruleFinding(rule),
        ]),
      ),
      ...broken.flatMap((rule) => table(`Against ${ruleName(rule)}`, ["symbol", "in"], rowsOf(rule.symbols))),
      ...table("Duplicate strong definitions", ["symbol", "defined in"], rowsOf(duplicates)),
      ...table("Left for other libraries to define", ["symbol", "referenced by"], rowsOf(unresolved)),
      ...unknownTable(unknown),
    ],
    notShown: [],
    nextSteps: [],
    items: [
      ...rules.map((rule) => ({
        name: ruleName(rule),
        verdict: rule.verdict,
        failed: rule.verdict === "broken",
        detail: ruleFinding(rule),
      })),
      ...duplicates.map(({ demangled, places }) => ({
        name: demangled,
        verdict: "duplicate",
        failed: true,
        detail: list(places),
      })),
    ],
  };
}

function ruleFinding({ rule, symbols }: AuditRule): string {
  const noun = { require: "global definition", forbid: "symbol", resolved: "unresolved reference" }[rule];
  return symbols.length === 0 ? `no ${noun}` : count(symbols.length, noun);
}

function spelt({ demangled, version = "" }: VersionedSymbol): Cell {
  return code(demangled + version);
}

function table(title: string | undefined, columns: string[], rows: Cell[][]): Block[] {
  return rows.length === 0 ? [] : [{ type: "table", title, columns, rows }];
}

function unknownTable(unknown: readonly UnreadMember[]): Block[] {
  return table(
    "Unknown members",
    ["member", "why"],
    unknown.map(({ file, member, reason }) => [code(`${file}(${member})`), reason]),
  );
}
