import {
  count,
  type Failure,
  type FileVerdict,
  type IsolatedCheck,
  type IsolatedFile,
  type IsolatedUnit,
  type IsolateResult,
  type IsolateVerdict,
  list,
  type UnitSide,
} from "@loadbearing/model";
import { type Block, type Cell, code, type Document, type Tone } from "../document.ts";

const MEANING: Record<IsolateVerdict, { status: Document["status"]; title: string }> = {
  "fails-with": { status: 1, title: "Fails with the change" },
  fixes: { status: 0, title: "Fixes" },
  compiles: { status: 0, title: "Compiles" },
  untouched: { status: 0, title: "Untouched" },
  inconclusive: { status: 3, title: "Inconclusive" },
};

const TONES: Record<FileVerdict | IsolateVerdict | UnitSide, Tone | undefined> = {
  "load-bearing": "good",
  fixes: "good",
  pass: "good",
  breaks: "bad",
  "fails-with": "bad",
  fail: "bad",
  inconclusive: "unsure",
  unusable: "unsure",
  "not-run": "unsure",
  "changes-output": undefined,
  compiles: undefined,
  "no-effect": "quiet",
  "not-built": "quiet",
  untouched: "quiet",
  absent: "quiet",
};

const MOST_UNIT_ROWS = 8;
const MOST_NAMES = 5;

const toned = (text: keyof typeof TONES): Cell => ({ text, tone: TONES[text] });

export function viewIsolate(result: IsolateResult): Document {
  const { verdict, files, checks, options } = result;
  const isRefuted = options.expectUntouched === true && (verdict === "fixes" || verdict === "compiles");
  const isMissed = options.expectUntouched === true && verdict !== "untouched";
  const status = isMissed ? 1 : MEANING[verdict].status;
  const title = isRefuted ? "Not untouched" : MEANING[verdict].title;
  const hasFailed = (file: IsolatedFile): boolean =>
    status !== 0 &&
    (["breaks", "inconclusive"].includes(file.verdict) ||
      (isMissed && !["no-effect", "not-built"].includes(file.verdict)));
  return {
    status,
    headline: `${title}: ${inHeadline(result)}`,
    blocks: [
      checks.length > 1 ? byConfiguration(result) : byFile(files),
      ...byUnit(files, checks.length > 1),
      { type: "paragraph", text: checks.map((check) => reachOf(check, checks.length > 1)).join(" ") },
      ...failureBlocks(result),
    ],
    notShown: [
      ...checks.flatMap((check) => limitsOf(check, checks.length > 1 ? ` under ${check.name}` : "")),
      "Links and tests: link commands were compared, and not run.",
    ],
    nextSteps: checks.some(({ leftOut }) => leftOut.length > 0)
      ? [{ text: "Raise --max-units to compile the units that were left out." }]
      : [],
    items: files.map((file) => ({
      name: file.file,
      verdict: file.verdict,
      failed: hasFailed(file),
      detail: file.reason,
    })),
  };
}

/** The reason as the rest of a sentence. It may start with a file's name, which keeps its case. */
function inHeadline({ reason = "", checks, verdict }: IsolateResult): string {
  const untouched = checks.filter((check) => check.verdict === "untouched").map(({ name }) => name);
  const rest = verdict === "untouched" || untouched.length === 0 ? "" : ` It leaves ${list(untouched)} untouched.`;
  const lower = (text: string): string =>
    text.replace(/^(The|No|Two|Configuring)\b(?=[ ,])/, (word) => word.toLowerCase());
  const [, check, text = reason] = /^Under (.+?): (.*)/s.exec(reason) ?? [];
  return `${check === undefined ? "" : `under ${check}, `}${lower(text)}${rest}`;
}

function byFile(files: readonly IsolatedFile[]): Block {
  const rows = files.map(({ file, verdict, reason }) => [code(file), toned(verdict), reason]);
  return { type: "table", columns: ["file", "verdict", "why"], rows };
}

function byConfiguration({ files, checks }: IsolateResult): Block {
  const rows = files.map(({ file }) => [
    code(file),
    ...checks.map((check) => toned(check.files.find((each) => each.file === file)?.verdict ?? "inconclusive")),
  ]);
  const whole = ["the whole change", ...checks.map(({ verdict }) => toned(verdict))];
  return { type: "table", columns: ["file", ...checks.map(({ name }) => name)], rows: [...rows, whole] };
}

function byUnit(files: readonly IsolatedFile[], namesChecks: boolean): Block[] {
  const weight = (unit: IsolatedUnit): number =>
    unit.failures.length > 0 ? 0 : unit.object?.startsWith("same") ? 2 : 1;
  return files
    .filter(({ units }) => units.length > 0)
    .map(({ file, units }) => {
      const shown = units.toSorted((a, b) => weight(a) - weight(b)).slice(0, MOST_UNIT_ROWS);
      const hasObjects = shown.some(({ object }) => object !== undefined);
      const columns = [
        "unit",
        ...(namesChecks ? ["check"] : []),
        "target",
        "without",
        "with",
        ...(hasObjects ? ["object"] : []),
      ];
      const rows = shown.map((unit): Cell[] => [
        code(unit.source),
        ...(namesChecks ? [unit.check ?? ""] : []),
        unit.target,
        toned(unit.without),
        toned(unit.with),
        ...(hasObjects ? [unit.object?.replace("-", " ") ?? ""] : []),
      ]);
      const rest = units.length - shown.length;
      if (rest > 0) rows.push(columns.map((_, at) => (at === 0 ? `and ${rest} more` : "")));
      return { type: "table", title: `Reached by ${file}`, columns, rows };
    });
}

function reachOf({ name, units, leftOut, totalUnits }: IsolatedCheck, isNamed: boolean): string {
  const reached = units.filter((unit) => unit.with !== "absent").length + leftOut.length;
  return `${isNamed ? `Under ${name}, it` : "The change"} reaches ${Math.min(reached, totalUnits)} of ${count(totalUnits, "unit")}.`;
}

function failureBlocks({ checks }: IsolateResult): Block[] {
  return checks.flatMap((check) => {
    const under = checks.length > 1 ? ` (${check.name})` : "";
    const block = (title: string, failures: Failure[]): Block[] =>
      failures.length === 0 ? [] : [{ type: "failures", title: title + under, failures }];
    const failingWith = check.units.filter((unit) => unit.with === "fail").flatMap(({ failures }) => failures);
    return [
      ...block("With the change", [...failingWith, ...(check.verdict === "fails-with" ? check.failures : [])]),
      ...check.files
        .filter(({ verdict }) => verdict === "load-bearing")
        .flatMap(({ file, units, failures }) =>
          block(`Without ${file}`, [
            ...failures,
            ...units.filter((unit) => unit.with !== "fail").flatMap((unit) => unit.failures),
          ]),
        ),
    ];
  });
}

function limitsOf({ files, leftOut }: IsolatedCheck, under: string): string[] {
  const some = (names: string[]): string =>
    list(names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES), `${names.length - MOST_NAMES} more`] : names);
  const unbuilt = files.filter(({ verdict }) => verdict === "not-built").map(({ file }) => file);
  const hunks = files.flatMap(({ file, compiledOut }) => compiledOut.map((line) => `${file}:${line}`));
  const unsure = under === "" ? [] : files.filter(({ verdict }) => verdict === "inconclusive");
  return [
    ...(leftOut.length > 0
      ? [
          `${count(leftOut.length, "unit")}${under}, left out by --max-units: ${some(leftOut.map(({ source }) => source))}.`,
        ]
      : []),
    ...(hunks.length > 0 ? [`Compiled out${under}, which is not to say unneeded: ${some(hunks)}.`] : []),
    ...(unbuilt.length > 0 ? [`Never read${under}, which is not to say unneeded: ${some(unbuilt)}.`] : []),
    ...unsure.map(({ file, reason }) => `${file}${under}: ${reason}`),
  ];
}
