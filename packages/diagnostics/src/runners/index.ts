import type { Findings } from "../findings.ts";
import type { Parser } from "../types.ts";

export function testRunners(_findings: Findings): Parser[] {
  return [];
}
