import type { Failure } from "@loadbearing/model";

/** How the chase of one failure ended. Ids are the timeline's. */
export type Finding = { decisive: number[] } & (
  | { verdict: "found"; id: string; parents: string[]; confidence?: number; failureRate?: number }
  | { verdict: "ambiguous"; candidates: string[]; blockers: Failure[]; reason: string; carry?: string }
  | { verdict: "no-regression" | "inconclusive"; reason: string }
);

/** Ends the whole job with a verdict. */
export class Halt extends Error {
  override readonly name = "Halt";
  readonly verdict: "no-regression" | "inconclusive";
  readonly decisive: number[];

  constructor(verdict: Halt["verdict"], reason: string, decisive: number[]) {
    super(reason);
    this.verdict = verdict;
    this.decisive = decisive;
  }
}
