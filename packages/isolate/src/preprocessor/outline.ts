import { codeOf } from "./text.ts";

export interface Directive {
  /** Such as `ifdef` or `define`. */
  keyword: string;
  /** What follows, without comments and literals. */
  rest: string;
  line: number;
  lastLine: number;
  /** The branch that it opens, if it is an `#if`, `#elif` or `#else`. */
  opens?: number;
  /** The branch that it ends. */
  closes?: number;
}

/** Where a file's directives and branches are. It says nothing of which branches are taken. */
export interface Outline {
  /** Each line, without comments and literals. */
  code: string[];
  directives: Directive[];
  /** For each line, its innermost branch; 0 is the file itself. A conditional lies in the branch around its group. */
  branches: number[];
}

export function outlineOf(text: string): Outline {
  const code = codeOf(text.replace(/^(\ufeff|\xef\xbb\xbf)/, "")).split("\n");
  const directives: Directive[] = [];
  const branches: number[] = [];
  const open = [0];
  let opened = 0;
  for (let first = 0; first < code.length;) {
    let last = first;
    while (last < code.length - 1 && /\\\s*$/.test(code[last] ?? "")) last++;
    const lines = code.slice(first, last + 1).map((line) => line.replace(/\\\s*$/, ""));
    const [, keyword, rest = ""] = /^\s*#\s*(\w+)([^]*)/.exec(lines.join("")) ?? [];
    const closes = /^(elif|else|endif)/.test(keyword ?? "") && open.length > 1 ? open.pop() : undefined;
    branches.push(...lines.map(() => open.at(-1) ?? 0));
    if (keyword !== undefined) {
      const opens = /^(if|elif|else)/.test(keyword) ? ++opened : undefined;
      if (opens !== undefined) open.push(opens);
      const line = first + 1 + lines.findIndex((each) => each.includes("#"));
      directives.push({ keyword, rest: rest.trim(), line, lastLine: last + 1, opens, closes });
    }
    first = last + 1;
  }
  return { code, directives, branches };
}

/** The directive that a line is part of. */
export function directiveAt({ directives }: Outline, line: number): Directive | undefined {
  return directives.find((directive) => directive.line <= line && line <= directive.lastLine);
}

/** The macro that a `#define` or `#undef` is about. */
export function macroOf(directive: Directive | undefined): string | undefined {
  return directive?.keyword === "define" || directive?.keyword === "undef"
    ? /^\w+/.exec(directive.rest)?.[0]
    : undefined;
}
