export { isBareLinker, type LinkCommand, programIndex, programOf } from "./command.ts";
export { findLinkCommand, type Link, type LinkLookup, listLinkCommands, parseLinkCommand } from "./find.ts";
export { mapPaths, type RecordedFolders, recordedFolders, suggestPathMap } from "./path-map.ts";
export { expandResponseFiles, joinArguments, type SimpleCommand, splitArguments, splitCommands } from "./words.ts";
