const RAW_STRING = String.raw`\b(?:u8|[uUL])?R"(?<fence>[^\s()\\]{0,16})\([^]*?\)\k<fence>"`;
/** Numbers are taken whole, so that the quote in `1'000` opens nothing. */
const LITERAL = String.raw`${RAW_STRING}|"(?:[^"\\\n]|\\\r?[^])*"|\b\d[\w.]*(?:'\w[\w.]*)+|'(?:[^'\\\n]|\\.)+'`;
const COMMENT = String.raw`/\*[^]*?\*/|//(?:[^\n\\]|\\\r?[^])*`;

const LITERAL_OR_SPACE = new RegExp(String.raw`${LITERAL}|\s{2,}|\t`, "g");
const LITERAL_OR_COMMENT = new RegExp(`${LITERAL}|${COMMENT}`, "g");

/** Preprocessed text with each run of space made one character. A line's end counts in pragmas and assembly, so it stays one. */
export function spacedTokens(text: string): string {
  return text
    .replace(LITERAL_OR_SPACE, (found) => (/^\s/.test(found) ? (found.includes("\n") ? "\n" : " ") : found))
    .trim();
}

/** The text with comments and literals blanked out, line for line. A line that ends inside one ends in a backslash. */
export function codeOf(text: string): string {
  return text.replace(LITERAL_OR_COMMENT, (found) => {
    const lineEnds = " \\\n".repeat(found.split("\n").length - 1);
    return found.startsWith("/") ? `${lineEnds} ` : `"${lineEnds}"`;
  });
}
