import { count, duration, list, type PlanCase, type PlanResult } from "@loadbearing/model";
import type { Block, Document } from "../document.ts";
import { settingsText } from "../provenance.ts";

export function viewPlan(result: PlanResult): Document {
  const { checks, cases, units, reuse } = result;
  const buildsWhole = cases.every(({ configures }) => configures === undefined);
  const isTimed = cases.some(({ seconds }) => seconds !== undefined);
  const row = ({ when, cold, warm, configures, seconds }: PlanCase): string[] => [
    when,
    ...(buildsWhole ? [cold, warm] : [configures]).map(String),
    ...(isTimed ? [seconds === undefined ? "unknown" : duration(seconds)] : []),
  ];
  const blocks: Block[] = [
    {
      type: "table",
      title: "At most",
      columns: [
        "when",
        ...(buildsWhole ? ["cold builds", "warm builds"] : ["trees configured"]),
        ...(isTimed ? [buildsWhole ? "time, about" : "time to configure"] : []),
      ],
      rows: cases.map(row),
    },
    ...checks.map((check): Block => {
      const used = buildsWhole && units === undefined ? check : { ...check, test: undefined };
      return { type: "code", title: checks.length > 1 ? `Check ${check.name}` : "The check", text: settingsText(used) };
    }),
  ];
  if (units !== undefined) blocks.push({ type: "paragraph", text: `Each build compiles only ${list(units)}.` });
  if (reuse !== undefined && cases.some(({ warm }) => warm > 0))
    blocks.push({ type: "paragraph", text: `Warm builds take the objects that are up to date in ${reuse}.` });
  return {
    status: 0,
    headline: `Plan: ${result.job} on ${scopeOf(result)}. Nothing was run.`,
    blocks,
    notShown: isTimed || units !== undefined ? [] : ["A time: these commands have no earlier trial to go by."],
    nextSteps: [],
    items: [],
  };
}

function scopeOf({ job, subject, parts, commits }: PlanResult): string {
  if (commits !== undefined) return `${count(commits, "candidate")} in ${subject}`;
  return parts === undefined ? subject : `${count(parts, job === "isolate" ? "file" : "part")} of ${subject}`;
}
