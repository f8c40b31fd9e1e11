import picomatch from "picomatch";

const TEST_GLOBS = [
  "{test,tests,Test,Tests,testsuite,unittest,unittests,__tests__,__snapshots__,testdata}",
  "*[._-]{test,tests,unittest}.*",
  "*.spec.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
  "test[_-]*.*",
  "{test,tests,conftest}.*",
  "*[a-z]{Test,Tests}.*",
];

/** As in `.gitignore`, a glob with no slash matches at any depth, and one that matches a folder matches all in it. */
export function matcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/\/+$/, ""))
    .filter((glob) => glob !== "")
    .map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`));
  const matches = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], { dot: true });
  return (path) => matches(path);
}

const looksLikeATest = matcher(TEST_GLOBS);

/** A hidden folder holds settings, such as `.github/workflows/unit-tests.yml`. */
export function isTestFile(path: string): boolean {
  return !path.startsWith(".") && looksLikeATest(path);
}
