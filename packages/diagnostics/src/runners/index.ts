import type { Findings } from "../findings.ts";
import type { Parser } from "../types.ts";
import { cargoTest, goTest } from "./go-rust.ts";
import { jest, nodeSpec, vitest } from "./javascript.ts";
import { automake, ctest, googleTest, mesonTest } from "./native.ts";
import { casePattern, noTests } from "./plain.ts";
import { pytest, unittest } from "./python.ts";
import { tap } from "./tap.ts";

export function testRunners(findings: Findings): Parser[] {
  const runners = [
    ctest,
    mesonTest,
    googleTest,
    pytest,
    unittest,
    goTest,
    cargoTest,
    vitest,
    jest,
    nodeSpec,
    tap,
    automake,
  ];
  const { casePattern: pattern } = findings.options;
  return [
    ...(pattern ? [casePattern(findings, pattern)] : []),
    ...[...runners, noTests].map((runner) => runner(findings)),
  ];
}
