export { forLinker, type LinkInput, linkInputs, linkWords, replaceWords, systemLibraryFolders } from "./arguments.ts";
export { isBareLinker, type LinkCommand, OUTPUT_OPTION, programIndex, programOf } from "./command.ts";
export { findLinkCommand, type Link, type LinkLookup, listLinkCommands, parseLinkCommand } from "./find.ts";
export { mapPaths, parsePathMap, type RecordedFolders, recordedFolders, suggestPathMap } from "./path-map.ts";
export { expandResponseFiles, joinArguments, type SimpleCommand, splitArguments, splitCommands } from "./words.ts";
export { explainLink, explainLinkFailures, isUndefinedSymbol } from "./explain.ts";
export { changedBuildFile } from "./freshness.ts";
