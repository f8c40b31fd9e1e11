import { presence } from "@loadbearing/diagnostics";
import type { Failure, Presence, Trial } from "@loadbearing/model";

/** Old path → new path. */
export type Renames = ReadonlyMap<string, string>;

/** Whether `trial` shows a failure that `origin` had. An error also ends when the build stops compiling its source. */
export function presenceIn(failure: Failure, origin: Trial, trial: Trial, renames: Renames): Presence {
  const seen = presence(failure, trial, renames);
  const unit = failure.unit ?? failure.file;
  if (seen !== "not-reached" || failure.kind !== "compile" || unit === undefined) return seen;
  const newName = (path: string): string => renames.get(path) ?? path;
  const builds = ({ sources }: Trial): boolean | undefined => sources?.some((path) => newName(path) === newName(unit));
  return builds(origin) === true && builds(trial) === false ? "absent" : seen;
}
