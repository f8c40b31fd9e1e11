import { findProgram } from "@loadbearing/exec";
import type { Binutils } from "./binutils.ts";
import type { NmSymbol } from "./symbol.ts";
import type { SymbolTable } from "./tables.ts";

/** A name as its source spells it. One that is not mangled, or that no tool here knows, stays as it is. */
export type Demangler = (name: string) => string;

/** Mach-O puts one more underscore in front. */
const ITANIUM_OR_RUST = /^_?(_[ZR][\w$.]+)$/;

/** Demangles all the names at once, and answers for those. */
export async function demangler(names: Iterable<string>, tools: Binutils): Promise<Demangler> {
  const unique = [...new Set(names)];
  const known = new Map<string, string>();
  const ask = async (argv: string[], lines: string[]): Promise<string> =>
    (await tools.runner.run(argv, { cwd: tools.options.cwd, input: `${lines.join("\n")}\n` })).stdout;

  const mangled = unique.filter((name) => ITANIUM_OR_RUST.test(name));
  const filter = mangled.length === 0 ? undefined : filterCommand(tools);
  if (filter !== undefined) {
    const bare = mangled.map((name) => name.replace(ITANIUM_OR_RUST, "$1"));
    const answers = (await ask(filter, bare)).split("\n");
    for (const [at, name] of mangled.entries())
      if (answers[at] && answers[at] !== bare[at]) known.set(name, answers[at]);
  }

  const microsoft = unique.filter((name) => name.startsWith("?"));
  const undname = microsoft.length === 0 ? undefined : tools.llvm("undname");
  if (undname !== undefined) {
    const answers = await ask([undname], microsoft);
    for (const [, name = "", plain = ""] of answers.matchAll(/^(\?.*)\n([^?\n].*)$/gm)) known.set(name, plain);
  }
  return (name) => known.get(name) ?? name;
}

/** A row of a table, with its name as the source spells it. */
export interface NamedSymbol extends NmSymbol {
  demangled: string;
  table: SymbolTable;
}

export async function demangleTables(tables: readonly SymbolTable[], tools: Binutils): Promise<NamedSymbol[]> {
  const demangle = await demangler(
    tables.flatMap(({ symbols }) => symbols.map(({ name }) => name)),
    tools,
  );
  return tables.flatMap((table) =>
    table.symbols.map((symbol) => {
      const demangled = demangle(symbol.name);
      const isPrefixed = table.member.format === "mach-o" && demangled === symbol.name;
      return { ...symbol, table, demangled: isPrefixed ? demangled.replace(/^_/, "") : demangled };
    }),
  );
}

function filterCommand(tools: Binutils): string[] | undefined {
  // With -i, GNU's writes `std::string` as nm -C and the linkers do. Apple's c++filt is LLVM's, which lacks it.
  const plain = findProgram("c++filt");
  if (plain !== undefined) return process.platform === "darwin" ? [plain, "-n"] : [plain, "-n", "-i"];
  const llvm = tools.llvm("cxxfilt");
  return llvm === undefined ? undefined : [llvm, "-n"];
}
