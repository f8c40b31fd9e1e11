import { dirname } from "node:path";
import { type LinkExplanation, list } from "@loadbearing/model";
import { inNaturalOrder, type NameParts, parseName, splitList } from "../names.ts";
import { isGlobalDefinition } from "../symbol.ts";
import type { Scene } from "./scene.ts";
import {
  enumeratorsOf,
  findDefinition,
  hasWord,
  instantiatingMacros,
  instantiations,
  lastName,
} from "./source-text.ts";

const MOST_LISTED = 12;

/** For an instance of a template that nothing defines: which ones exist, and which source would make this one. */
export function missingInstance(scene: Scene, symbol: NameParts): LinkExplanation | undefined {
  const { instance } = symbol;
  if (instance === undefined) return undefined;
  const siblings = scene.namesakes(symbol).filter((row) => isGlobalDefinition(row) && row.parts.bare === symbol.bare);
  const existing = [...new Set(siblings.flatMap(({ parts }) => parts.instance?.arguments ?? []))].sort(inNaturalOrder);
  const others = existing.filter((each) => each !== instance.arguments).map((each) => `<${each}>`);
  const listed =
    others.length > MOST_LISTED ? [...others.slice(0, MOST_LISTED), `${others.length - MOST_LISTED} more`] : others;
  const state =
    others.length === 0
      ? `Nothing instantiates ${instance.template}<${instance.arguments}>.`
      : `${instance.template} is instantiated for ${list(listed)}, but not for <${instance.arguments}>.`;

  const { compiled, uncompiled, headers } = scene.sources;
  const template = lastName(parseName(instance.template));
  const macros = scene.texts
    .containing([...headers, ...uncompiled, ...compiled], [template])
    .flatMap(({ code }) => instantiatingMacros(code, template));
  const instantiating = (files: readonly string[]): { file: string; written: string[] }[] =>
    scene.texts
      .containing(files, [template, ...macros])
      .map(({ file, code }) => ({ file, written: instantiations(code, template, macros) }))
      .filter(({ written }) => written.length > 0);
  const spellings = splitList(instance.arguments).map((argument) => spellingsOf(argument, scene));
  const isThisOne = (written: string): boolean =>
    spellings.every((ways) => ways.some((words) => words.every((word) => hasWord(written, word))));

  const idle = instantiating(uncompiled);
  const exact = idle.find(({ written }) => written.some(isThisOne));
  if (exact !== undefined) {
    const where = scene.show(exact.file);
    return {
      cause: "not-compiled",
      where,
      detail: `${state} ${where} instantiates it, and is in the source tree but in no target.`,
    };
  }
  const active = instantiating(compiled);
  const neighbours = idle.filter(({ file }) => active.some((each) => dirname(each.file) === dirname(file)));
  // An enumeration from outside the tree leaves its value unspelt, so a lone idle neighbour is only likely.
  const likely =
    neighbours.length === 1 && spellings.some((ways) => ways.length === 0) ? neighbours[0]?.file : undefined;
  if (likely !== undefined) {
    const where = scene.show(likely);
    return {
      cause: "not-instantiated",
      where,
      detail: `${state} ${where} is in no target, and may be the one that instantiates it.`,
    };
  }
  const bodies = scene.texts
    .containing(compiled, [lastName(symbol)])
    .filter(({ code }) => findDefinition(code, symbol) !== undefined);
  const home = (active[0] ?? bodies[0])?.file;
  const where = home && scene.show(home);
  return {
    cause: "not-instantiated",
    where,
    detail: `${state} Instantiate it explicitly${where ? `, as in ${where}` : ""}, or let its users see the template's body.`,
  };
}

/** The ways in which a source may write a template argument, each as the words that it must hold. */
function spellingsOf(argument: string, scene: Scene): string[][] {
  const [, type, value] = /^\((?:[\w:]+::)?(\w+)\)(-?\d+)$/.exec(argument) ?? [];
  if (type === undefined || value === undefined)
    return [
      argument
        .replace(/\b(\d+)[ul]+\b/g, "$1")
        .replace(/\w+::/g, "")
        .match(/\w+/g) ?? [],
    ];
  if (/^(?:char|short)$/.test(type)) return [[value]];
  const { headers, uncompiled } = scene.sources;
  const declared = scene.texts.containing([...headers, ...uncompiled], [type]);
  return declared.flatMap(({ code }) => enumeratorsOf(code, type, Number(value))).map((name) => [name]);
}
