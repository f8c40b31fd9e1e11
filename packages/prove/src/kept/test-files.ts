import { globMatcher } from "@loadbearing/workspace";

const TEST_GLOBS = [
  "{test,tests,Test,Tests,testsuite,unittest,unittests,__tests__,__snapshots__,testdata}",
  "*[._-]{test,tests,unittest}.*",
  "*.spec.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
  "test[_-]*.*",
  "{test,tests,conftest}.*",
  "*[a-z]{Test,Tests}.*",
];

const looksLikeATest = globMatcher(TEST_GLOBS);

/** A hidden folder holds settings, such as `.github/workflows/unit-tests.yml`. */
export function isTestFile(path: string): boolean {
  return !path.startsWith(".") && looksLikeATest(path);
}
