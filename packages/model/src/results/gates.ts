import type { Evidence, ResultBase } from "./common.ts";

/**
 * `mixed`: some units that read the file take the branch and some do not. `not-built`: none reads it. `inconclusive`:
 * no unit takes it, but a custom build step may.
 */
export type SiteState = "active" | "inactive" | "mixed" | "not-built" | "inconclusive";

export interface GateSite {
  file: string;
  line: number;
  /** Of the branch that this line opens. */
  state: SiteState;
  /** The directive, on one line. */
  text: string;
}

export interface NameUse {
  file: string;
  line: number;
  /** This configuration compiles it. One in a macro's body is compiled if that macro has a live use. */
  live: boolean;
}

export interface UsedName {
  name: string;
  /** This configuration compiles at least one of its uses. */
  live: boolean;
  uses: NameUse[];
}

interface GatesResult<Command extends string, Verdict = "surveyed"> extends ResultBase<Command> {
  /** `inconclusive` if the preprocessor could not read some unit, whose answer is then missing, or a custom build step may compile what no unit does. */
  verdict: Verdict | "inconclusive";
  reason?: string;
  /** Such as "the working tree". */
  subject: string;
  evidence: Evidence;
}

export interface GatesMacroResult extends GatesResult<"gates macro"> {
  name: string;
  sites: GateSite[];
}

export interface GatesDefinesResult extends GatesResult<"gates defines", "live" | "none-live"> {
  reference: string;
  other: string;
  /** The macros that `reference` defines and `other` does not. */
  missing: UsedName[];
}

export interface GatesUsesResult extends GatesResult<"gates uses"> {
  names: UsedName[];
}
