import type { Failure } from "@loadbearing/model";

const NAMES_ITSELF = 12;

/** One line for people. */
export function describeFailure(failure: Failure): string {
  const { file, line, test, unit } = failure;
  const message = failure.message.replace(/\s+/g, " ").trim();
  if (test !== undefined) {
    // A runner's line often names its case already. A short name may be there by chance.
    if (test.length >= NAMES_ITSELF && message.includes(test)) return message;
    return message === "" ? test : `${test}: ${message}`;
  }
  if (file === undefined) return unit === undefined ? message : `${unit}: ${message}`;
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}
