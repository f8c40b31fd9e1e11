export type { Member } from "./archive.ts";
export { Binutils, type BinutilsOptions } from "./binutils.ts";
export { type Demangler, demangler, demangleTables, type NamedSymbol } from "./demangle.ts";
export { type BinaryFile, isArchive, memberBytes, openBinary, tryOpenBinary } from "./file.ts";
export { comparable, escapeRegExp, inNaturalOrder, literalWord, parseName } from "./names.ts";
export { Archiver, ArchiverError, copyArchive } from "./rewrite.ts";
export * from "./symbol.ts";
export { readTables, type SymbolTable } from "./tables.ts";
