import type { Failure } from "@loadbearing/model";

/** One line for people. */
export function describeFailure(failure: Failure): string {
  const { file, line, test, unit } = failure;
  const message = failure.message.replace(/\s+/g, " ").trim();
  if (test !== undefined) return message === "" ? test : `${test}: ${message}`;
  if (file === undefined) return unit === undefined ? message : `${unit}: ${message}`;
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}
