import { type Failure, messageOf, type TestCase, type TestRun, UsageError } from "@loadbearing/model";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { stripVTControlCharacters } from "node:util";
import { withoutEmptyFields } from "./findings.ts";
import { summarize, withoutEchoedSource } from "./runners/case-output.ts";
import { cut, withoutHints } from "./text.ts";

/** Runners copy a test's output into the report as it is, with characters that XML forbids. */
const FORBIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\uFFFE\uFFFF]|&#(?:x0*1?[0-9a-f]|0*(?:[12]?\d|3[01]));/gi;
const ALLOWED_REFERENCE = /^&#(?:x0*[9ad]|0*(?:9|10|13));$/i;

/** The cases of a JUnit XML report. */
export function readJUnit(xml: string): TestRun {
  const run: TestRun = { failures: [], cases: [] };
  for (const element of testCases(parseReport(xml))) {
    const name = caseName(element);
    const problems = children(element, "failure", "error");
    const status = problems.length > 0 ? "fail" : statusOf(element);
    if (problems.some(isLoadError)) {
      run.failures.push({ ...failureOf(element, problems), kind: "compile", fatal: true });
      continue;
    }
    run.cases.push({ name, status });
    if (status === "fail") run.failures.push({ ...failureOf(element, problems), test: name });
  }
  return run;
}

function parseReport(xml: string): XmlElement {
  const text = stripVTControlCharacters(xml).replace(FORBIDDEN, (found) =>
    ALLOWED_REFERENCE.test(found) ? found : "",
  );
  let root: XmlElement | null;
  try {
    root = parseXml(text.trimStart()).root;
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    throw new UsageError(`The test report is cut short or is not XML: ${cause}. Check that the runner finished.`);
  }
  if (root?.name === "testsuites" || root?.name === "testsuite") return root;
  throw new UsageError(
    `The test report is not JUnit XML: it starts with <${root?.name}>, not <testsuites> or <testsuite>. Point --test-report at the runner's JUnit output.`,
  );
}

function children(element: XmlElement, ...names: string[]): XmlElement[] {
  return element.children.filter(
    (child): child is XmlElement => child instanceof XmlElement && names.includes(child.name),
  );
}

function testCases(suite: XmlElement): XmlElement[] {
  return children(suite, "testsuites", "testsuite", "testcase").flatMap((child) =>
    child.name === "testcase" ? [child] : testCases(child),
  );
}

function caseName({ attributes: { name = "", classname = "" } }: XmlElement): string {
  return classname === "" || classname === name ? name : `${classname}.${name}`;
}

function statusOf(element: XmlElement): TestCase["status"] {
  const { status = "", result = "" } = element.attributes;
  if (children(element, "skipped").length > 0 || /^(?:notrun|disabled|skipped)$/.test(status)) return "skip";
  if (result === "skipped" || result === "suppressed") return "skip";
  return status === "fail" || status === "failed" ? "fail" : "pass";
}

/** pytest reports a file that it could not import as a case. */
function isLoadError(problem: XmlElement): boolean {
  return problem.attributes.message === "collection failure";
}

function failureOf(element: XmlElement, problems: XmlElement[]): Failure {
  const texts = [...problems, ...children(element, "system-out", "system-err")].map(({ text }) => text);
  const lines = withoutEchoedSource(texts.join("\n").split("\n"));
  const stated = problems.find((problem) => !isLoadError(problem))?.attributes.message?.trim() ?? "";
  const message = stated === "" || stated === "Failed" ? summarize(lines) : stated;
  const output = cut(lines.join("\n").trim(), 16_000);
  return withoutEmptyFields({ kind: "test", message: cut(withoutHints(message ?? "failed"), 1000), output });
}
