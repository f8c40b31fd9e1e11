import picomatch from "picomatch";

/** As in `.gitignore`, a glob with no slash matches at any depth, and one that matches a folder matches all in it. */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/\/+$/, ""))
    .filter((glob) => glob !== "")
    .map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`));
  const matches = picomatch([...patterns, ...patterns.map((pattern) => `${pattern}/**`)], { dot: true });
  return (path) => matches(path);
}
