import { existsSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "@loadbearing/exec";
import { type Trial, VERSION } from "@loadbearing/model";
import { digest } from "./digest.ts";
import { readRecord, writeRecord } from "./records.ts";

/** Raise this when the same log would be read as another outcome, so that no old reading is trusted. */
const READING = 1;

interface Entry {
  trial: Trial;
  timeout?: number;
}

/** The finished trial for a question, if it still holds under this time limit. */
export async function recallTrial(question: unknown, timeout: number | undefined): Promise<Trial | undefined> {
  const entry = await readRecord<Entry>(entryPath(question));
  const holds = entry?.trial.steps.every(
    (step) =>
      existsSync(step.log) &&
      (step.exitCode === null ? entry.timeout === timeout : step.seconds <= (timeout ?? Infinity)),
  );
  return holds ? entry?.trial : undefined;
}

export async function rememberTrial(question: unknown, trial: Trial, timeout: number | undefined): Promise<void> {
  if (trial.outcome.status === "unusable" && trial.outcome.fault !== "skipped") return;
  await writeRecord(entryPath(question), { trial, timeout } satisfies Entry);
}

export function entryPath(question: unknown): string {
  return join(cacheFolder("trials"), `${digest([VERSION, READING, question])}.json`);
}
