import stringWidth from "string-width";

/** A quotation up to this long is not broken over lines. */
const SHORT_QUOTATION = 40;

export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/**
 * Breaks prose at spaces. A path or a C++ symbol is never broken: one that is too long overflows, so that it can be
 * copied and searched for, and so that the part where it differs from its siblings is there.
 */
export function wrap(text: string, width: number): string[] {
  return text.split("\n").flatMap((line) => (widthOf(line) <= width ? [line] : fill(phrasesOf(line), width)));
}

/** Breaks a shell command into lines that can be pasted as they are. */
export function wrapCommand(command: string, width: number): string[] {
  const words = command.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ '"\\])+/g) ?? [];
  const isSimple = words.join(" ") === command && !/[\n#`]|\$[('{]/.test(command);
  if (widthOf(command) <= width || !isSimple) return command.split("\n");
  const phrases = joinWhere(words, (phrase, word) => /^--?[\w-]+$/.test(phrase) && !word.startsWith("-"));
  return fill(phrases, width - "   \\".length - 1).map(
    (line, position, lines) => `${position === 0 ? "" : "  "}${line}${position === lines.length - 1 ? "" : " \\"}`,
  );
}

function fill(phrases: readonly string[], width: number): string[] {
  return joinWhere(phrases, (line, phrase) => widthOf(line) + 1 + widthOf(phrase) <= width);
}

function joinWhere(words: readonly string[], belongs: (phrase: string, word: string) => boolean): string[] {
  const phrases: string[] = [];
  for (const word of words) {
    const last = phrases.at(-1);
    if (last !== undefined && belongs(last, word)) phrases[phrases.length - 1] = `${last} ${word}`;
    else phrases.push(word);
  }
  return phrases;
}

/** Words, but a symbol with its arguments is one, as is a short quotation. */
function phrasesOf(line: string): string[] {
  const words = line.split(" ").filter((word) => word !== "");
  const phrases: string[] = [];
  for (let start = 0; start < words.length;) {
    const end = endOfSymbol(words, start) ?? endOfQuotation(words, start) ?? start;
    const phrase = words.slice(start, end + 1).join(" ");
    const returnType =
      /^[`'‘"]?(?:void|bool|int|float|double|auto)$/.test(phrases.at(-1) ?? "") && /\w[<(]/.test(phrase);
    phrases.push(returnType ? `${phrases.pop()} ${phrase}` : phrase);
    start = end + 1;
  }
  return phrases;
}

function endOfSymbol(words: readonly string[], start: number): number | undefined {
  if (!/\w[<(]/.test(words[start] ?? "")) return undefined;
  let depth = 0;
  for (let end = start; end < words.length; end++) {
    for (const [bracket] of (words[end] ?? "").matchAll(/operator(?:<=>|[<>]{1,2}=?)|->|[<(>)]/g)) {
      if (bracket.length === 1) depth += "<(".includes(bracket) ? 1 : -1;
    }
    if (depth <= 0) return /^const\b/.test(words[end + 1] ?? "") ? end + 1 : end;
  }
  return undefined;
}

function endOfQuotation(words: readonly string[], start: number): number | undefined {
  if (!/^["'`‘]/.test(words[start] ?? "")) return undefined;
  let length = 0;
  for (let end = start; end < words.length; end++) {
    const word = words[end] ?? "";
    if ((length += word.length + 1) > SHORT_QUOTATION) break;
    if (/.["'`’]\W*$/.test(word)) return end;
  }
  return undefined;
}
