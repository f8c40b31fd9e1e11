import { basename } from "node:path";
import type { Failure } from "@loadbearing/model";
import type { Part } from "@loadbearing/patch";

/** How Python and JavaScript say that a test asked for a module, or a name of one, that is not there. */
const NOT_IMPORTED =
  /\b(ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND)\b|Cannot find (module|package)|does not provide an export named|Named export '.+' not found|Failed to (resolve import|load url)/;

const MISSING_LIBRARY = /(?:cannot|unable to) find (?:library )?-l(\w+)/;
const MISSING_SOURCE = /(?:Cannot find source file:|No rule to make target|\bFile)\s+['"]?([^\s'"]+\.\w+)/;

/** Whether a failure without the change only says that what the kept parts add does not compile, link or load there. */
export function isNewApi(failure: Failure, kept: readonly Part[]): boolean {
  const { kind, file, line, unit, test } = failure;
  const gaining = kept.filter((part) => part.added.length > 0);
  const isNewFile = (path: string | undefined): boolean =>
    gaining.some((part) => part.file === path && part.kind === "added");
  const isNewLine = gaining.some((part) => part.file === file && (line === undefined || part.newLines.includes(line)));
  const addsAWordOf = (text: string): boolean => {
    const added = new Set(gaining.flatMap((part) => part.added.flatMap(wordsOf)));
    return wordsOf(text).some((word) => added.has(word));
  };

  if (kind === "link" && failure.symbol === undefined)
    return addsAWordOf(MISSING_LIBRARY.exec(failure.message)?.[1] ?? "");
  if (kind === "link") {
    const sources = (failure.referencedBy ?? []).filter((name) => !isTemporary(name));
    const isTest = (name: string): boolean => gaining.some((part) => name.includes(basename(part.file)));
    return (
      sources.every(isTest) && (sources.some((name) => isNewSource(name, gaining)) || addsAWordOf(ownName(failure)))
    );
  }
  if (kind === "compile" || kind === "configure") {
    const isLoading = failure.step === "test" && failure.fatal === true;
    const isInKeptFile = gaining.some((part) => part.file === file || test?.includes(basename(part.file)));
    if (isNewFile(file) || isNewFile(unit) || isNewLine || (isLoading && isInKeptFile)) return true;
    // A test's registration names a source that only the fix brings.
    const source = basename(MISSING_SOURCE.exec(failure.message)?.[1] ?? "");
    if (source !== "" && gaining.some((part) => part.added.some((text) => text.includes(source)))) return true;
  }
  const said = [failure.message, failure.output, failure.test === undefined ? failure.excerpt : ""].join("\n");
  const complaint = said.split("\n").find((text) => NOT_IMPORTED.test(text));
  const missing = /['"]([^'"]+)['"]/.exec(complaint?.replace(/.*export named/, "") ?? "")?.[1];
  return missing !== undefined && addsAWordOf(basename(missing).replace(/\.[cm]?[jt]s$/, ""));
}

function wordsOf(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

/** `int ns::parse<T>(char*)` is `parse`. */
function ownName({ symbol = "" }: Failure): string {
  return wordsOf(symbol.replace(/\(.*/, "").replace(/<.*>|\[.*\]/, "")).at(-1) ?? "";
}

/** The object that a compiler makes on its way to a program has a name of no meaning. */
function isTemporary(name: string): boolean {
  return /(^|\/)(cc\w{6}|\w+-[0-9a-f]{6})\.o$/.test(name);
}

function isNewSource(name: string, parts: readonly Part[]): boolean {
  return parts.some((part) => part.kind === "added" && name.includes(basename(part.file)));
}
