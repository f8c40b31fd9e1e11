import {
  demangleTables,
  escapeRegExp,
  inNaturalOrder,
  isReference,
  literalWord,
  type NamedSymbol,
  parseName,
  readTables,
} from "@loadbearing/binary";
import { groupBy, type SymbolRow, type SymbolsListResult, type TemplateInstances } from "@loadbearing/model";
import { describeUnread, deviceCodeNotes, openFiles, placeOf, unreadMembers } from "./files.ts";
import { binutilsFor, type SymbolsOptions } from "./options.ts";

export interface SymbolsListOptions extends SymbolsOptions {
  /** Archives, objects, shared libraries and programs. */
  files: string[];
  /** Keep the symbols whose mangled or demangled name contains this text. */
  match?: string;
}

/** Every row that nm prints for the files. */
export async function list(options: SymbolsListOptions): Promise<SymbolsListResult> {
  const { match } = options;
  const tools = binutilsFor(options);
  const files = openFiles(options.files, tools.options.cwd);
  const word = match === undefined ? undefined : literalWord(match);
  const containing = word === undefined ? undefined : new RegExp(escapeRegExp(word));
  const tables = await readTables([...files.keys()], tools, { containing });
  const unknown = unreadMembers(tables, files);
  for (const { symbols } of tables) symbols.sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
  const matches = ({ name, demangled, version = "" }: NamedSymbol): boolean =>
    match === undefined || (name + version).includes(match) || (demangled + version).includes(match);
  const found = (await demangleTables(tables, tools)).filter(matches);
  return {
    schema: 1,
    command: "symbols list",
    files: [...files.values()],
    match,
    symbols: found.map(({ table, type, name, demangled, version }): SymbolRow => {
      const { file, member } = placeOf(table, files);
      return { file, member, index: member === null ? undefined : table.member.index, type, name, demangled, version };
    }),
    instances: match === undefined ? undefined : instancesIn(found),
    unknown,
    notes: [...(unknown.length > 0 ? [describeUnread(unknown)] : []), ...deviceCodeNotes(tables)],
  };
}

function instancesIn(symbols: readonly NamedSymbol[]): TemplateInstances[] {
  const defined = new Set(symbols.filter((symbol) => !isReference(symbol)).map(({ demangled }) => demangled));
  const instances = [...defined].flatMap((name) => (name.includes("<") && parseName(name).instance) || []);
  return [...groupBy(instances, ({ template }) => template)]
    .map(([template, same]) => ({
      template,
      arguments: [...new Set(same.map((each) => each.arguments))].sort(inNaturalOrder),
    }))
    .sort((a, b) => (a.template < b.template ? -1 : 1));
}
