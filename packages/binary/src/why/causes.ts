import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { type LinkExplanation, list } from "@loadbearing/model";
import type { Binutils } from "../binutils.ts";
import { comparable, type NameParts, parseName } from "../names.ts";
import { isGlobalDefinition, isLocalDefinition, isStrongReference } from "../symbol.ts";
import { missingInstance } from "./instances.ts";
import { type Row, Scene, type Surroundings } from "./scene.ts";
import { findDefinition, lastName, type SourceDefinition } from "./source-text.ts";

interface Question {
  scene: Scene;
  demangled: string;
  parts: NameParts;
  /** The rows of this very symbol. */
  exact: Row[];
}

/** The surest evidence comes first: this symbol in a built file, then a look-alike there, then the text of a source. */
const CAUSES: ((question: Question) => LinkExplanation | undefined)[] = [
  namedTooEarly,
  hiddenInLibrary,
  notLinked,
  otherLinkage,
  notInstantiated,
  notCompiled,
  keptLocal,
  otherSignature,
  compiledWithoutIt,
];

/** Why each of these symbols, given by its demangled name, is undefined. */
export async function explainUndefined(
  symbols: readonly string[],
  around: Surroundings,
  tools: Binutils,
): Promise<Map<string, LinkExplanation>> {
  const scene = await Scene.read(around, symbols, tools);
  return new Map(
    symbols.map((demangled) => {
      const parts = parseName(demangled);
      const question = { scene, demangled, parts, exact: scene.exactly(demangled, parts) };
      return [
        demangled,
        CAUSES.reduce<LinkExplanation | undefined>((found, cause) => found ?? cause(question), undefined) ??
          unknown(question),
      ];
    }),
  );
}

function namedTooEarly({ scene, exact }: Question): LinkExplanation | undefined {
  const { inputs } = scene.around;
  const definer = exact.find(
    (row) => isGlobalDefinition(row) && scene.mayBeLinked(row) && row.table.file.kind !== "object",
  );
  if (definer === undefined) return undefined;
  const { path } = definer.table.file;
  const where = scene.show(path);
  if (inputs === undefined)
    return {
      cause: "unknown",
      where,
      detail: `${where} defines it, so the link leaves that library out, or names it before its user.`,
    };
  const position = inputs.findLastIndex((input) => input.path === path);
  const group = inputs[position]?.group;
  const users = new Set(exact.filter(isStrongReference).map(({ table }) => table.file.path));
  const isSource = (file: string): boolean => /\.(?:c|cc|cpp|cxx|cu|hip)$/.test(file);
  const user = inputs
    .slice(position + 1)
    .find((input) => (users.has(input.path) || isSource(input.path)) && (group === undefined || input.group !== group));
  if (user === undefined) {
    return {
      cause: "unknown",
      where,
      detail: `${where} defines it and is in the link. Its index may be stale (run ranlib), or its version or visibility may not be what the user needs.`,
    };
  }
  const detail = `${where} defines it, but the link names that library before ${scene.show(user.path)}, which needs it. Name it afterwards.`;
  return { cause: "link-order", where, detail };
}

/** A stripped library shows nothing, but the objects that went into it do. */
function hiddenInLibrary({ scene, exact }: Question): LinkExplanation | undefined {
  const { inputs = [], others } = scene.around;
  const local = exact.find(
    (row) => isLocalDefinition(row) && scene.mayBeLinked(row) && row.table.file.kind === "shared",
  );
  const owners = exact
    .filter(isGlobalDefinition)
    .map(({ table }) => others.find(({ path }) => path === table.file.path)?.partOf);
  const library =
    local?.table.file.path ?? inputs.find(({ path }) => owners.includes(path) && !path.endsWith(".a"))?.path;
  if (library === undefined) return undefined;
  const where = scene.show(library);
  const detail = `${where} defines it but does not export it. Give it default visibility, or list it in the version script, and make sure that it is not static.`;
  return { cause: "not-exported", where, detail };
}

function notLinked({ scene, exact }: Question): LinkExplanation | undefined {
  const definers = exact.filter((row) => isGlobalDefinition(row) && row.table.file.kind !== "program");
  const definer = definers.find(({ table }) => table.file.kind !== "object") ?? definers[0];
  if (definer === undefined) return undefined;
  const { file } = definer.table;
  const { flag, partOf } = scene.around.others.find(({ path }) => path === file.path) ?? {};
  if (partOf?.endsWith(".a") && scene.around.inputs?.some(({ path }) => path === partOf)) {
    const where = scene.show(partOf);
    return {
      cause: "unknown",
      where,
      detail: `${scene.placeOf(definer)} defines it, but ${where} was made before that. Build again.`,
    };
  }
  const where = file.kind === "object" ? scene.placeOf(definer) : scene.show(file.path);
  return { cause: "not-linked", where, detail: `${where} defines it, and is not in this link. Add ${flag ?? "it"}.` };
}

function otherLinkage({ scene, demangled, parts }: Question): LinkExplanation | undefined {
  const wantsC = demangled === lastName(parts);
  const definer = scene
    .namesakes(parts)
    .filter((row) => isGlobalDefinition(row) && scene.mayBeLinked(row))
    .find((row) =>
      wantsC
        ? row.parts.parameters !== undefined && row.parts.qualified === demangled
        : row.demangled === demangled.split("(")[0],
    );
  if (definer === undefined) return undefined;
  const detail = wantsC
    ? `The reference has C linkage, but ${scene.describe(definer)} defines the C++ function ${definer.demangled}. Declare it extern "C" there.`
    : `The reference has C++ linkage, but ${scene.describe(definer)} defines the C function ${definer.demangled}. Declare it extern "C" where C++ sees it.`;
  return { cause: "linkage-mismatch", where: scene.placeOf(definer), detail };
}

function notInstantiated(question: Question): LinkExplanation | undefined {
  const { scene, parts, exact } = question;
  const isThere = exact.some(isLocalDefinition) || overloadsOf(question).length > 0;
  return isThere ? undefined : missingInstance(scene, parts);
}

function notCompiled(question: Question): LinkExplanation | undefined {
  const { scene, exact } = question;
  if (
    exact.some((row) => isLocalDefinition(row) && scene.mayBeLinked(row) && scene.around.inputs !== undefined) &&
    question.parts.parameters !== undefined
  )
    return undefined;
  // Beside an overload that is compiled, only the same types make another file the likelier cause.
  const mustAgree = overloadsOf(question).length > 0;
  const found = definedIn(scene.sources.uncompiled, question).filter(
    ({ isStatic, sameTypes }) => !isStatic && (sameTypes || !mustAgree),
  );
  const [where, ...rivals] = found.map(({ file }) => scene.show(file));
  if (where === undefined) return undefined;
  const also = rivals.length === 0 ? "" : ` So ${rivals.length === 1 ? "does" : "do"} ${list(rivals.slice(0, 3))}.`;
  const state =
    scene.around.units === undefined ? "no object here was compiled from it" : "is in the source tree but in no target";
  return { cause: "not-compiled", where, detail: `${where} defines it, and ${state}.${also}` };
}

function keptLocal({ scene, demangled, parts }: Question): LinkExplanation | undefined {
  const isSame = (row: Row): boolean =>
    comparable(row.demangled.replaceAll("(anonymous namespace)::", "")) === comparable(demangled);
  const local = scene.namesakes(parts).find((row) => isLocalDefinition(row) && scene.mayBeLinked(row) && isSame(row));
  return local && onlyForItself(scene.placeOf(local), scene.describe(local));
}

function onlyForItself(where: string, place = where): LinkExplanation {
  return {
    cause: "not-exported",
    where,
    detail: `${place} defines it only for itself: it is static, or in an unnamed namespace.`,
  };
}

function overloadsOf({ scene, demangled, parts }: Question): Row[] {
  const isOverload = ({ parts: other }: Row): boolean =>
    other.bare === parts.bare &&
    other.instance?.arguments === parts.instance?.arguments &&
    (other.parameters === undefined) === (parts.parameters === undefined);
  const isAbout = (name: string): boolean => /^[\w -]+ (?:for|to) /.test(name);
  if (isAbout(demangled)) return [];
  return scene
    .namesakes(parts)
    .filter((row) => isGlobalDefinition(row) && scene.mayBeLinked(row) && !isAbout(row.demangled) && isOverload(row));
}

function otherSignature(question: Question): LinkExplanation | undefined {
  const { scene, demangled, parts } = question;
  const inOtherScope = scene
    .namesakes(parts)
    .filter(
      (row) =>
        isGlobalDefinition(row) &&
        scene.mayBeLinked(row) &&
        parts.parameters !== undefined &&
        row.parts.parameters === parts.parameters,
    )
    .filter(({ parts: other }) => other.bare.endsWith(`::${parts.bare}`) || parts.bare.endsWith(`::${other.bare}`));
  const candidates = [...overloadsOf(question), ...inOtherScope];
  const [first] = candidates;
  if (first === undefined) return undefined;
  const names = [...new Set(candidates.map((row) => row.demangled))].slice(0, 3);
  const mixesAbis = names.every(
    (name) =>
      name.includes("cxx11") !== demangled.includes("cxx11") &&
      /string|list|abi:/.test(name) &&
      /string|list|abi:/.test(demangled),
  );
  const next = mixesAbis
    ? "Build both sides with the same _GLIBCXX_USE_CXX11_ABI."
    : "Make the declaration and the definition agree.";
  return {
    cause: "signature-mismatch",
    where: scene.placeOf(first),
    detail: `${scene.describe(first)} defines ${list(names)} instead. ${next}`,
  };
}

function compiledWithoutIt(question: Question): LinkExplanation | undefined {
  const { scene } = question;
  const [definition] = definedIn(scene.sources.compiled, question);
  if (definition === undefined) return undefined;
  const where = scene.show(definition.file);
  if (definition.isStatic) return onlyForItself(where);
  const units = scene.around.units?.filter(({ source }) => source === definition.file) ?? [];
  if (units.length > 0 && !units.some(({ output }) => existsSync(output))) {
    return {
      cause: "not-linked",
      where,
      detail: `${where} defines it for the target ${units[0]?.target}, which is neither built nor in this link.`,
    };
  }
  return {
    cause: "unknown",
    where,
    detail: `${where} seems to define it and is compiled, but its object lacks it. Look for an #if around it, or for inline.`,
  };
}

/** Those with the same types come first, then those that lie beside compiled sources. */
function definedIn(
  files: readonly string[],
  { scene, demangled, parts }: Question,
): (SourceDefinition & { file: string })[] {
  // A class's tables are emitted with its first virtual function that is not inline, which is often the destructor.
  const sought = /^(?:vtable|typeinfo) for /.test(demangled)
    ? parseName(`${parts.bare}::~${lastName(parts)}()`)
    : parts;
  const busy = new Set(scene.sources.compiled.map((file) => dirname(file)));
  const rank = ({ file, sameTypes }: SourceDefinition & { file: string }): number =>
    4 * Number(sameTypes) + 2 * Number(!/test|mock|stub/.test(basename(file))) + Number(busy.has(dirname(file)));
  return scene.texts
    .containing(files, [lastName(sought).replace(/(?<=^operator)\W.*/, "")])
    .flatMap(({ file, code }) => {
      const definition = findDefinition(code, sought);
      return definition === undefined ? [] : [{ ...definition, file }];
    })
    .sort((a, b) => rank(b) - rank(a));
}

function unknown({ scene, demangled }: Question): LinkExplanation {
  const unread = scene.tables.filter(({ unreadable }) => unreadable !== undefined).length;
  if (/^(?:vtable|typeinfo) for /.test(demangled)) {
    return {
      cause: "unknown",
      detail:
        "It is emitted with the class's first virtual function that is not inline, and nothing here defines that.",
    };
  }
  const caveat = unread === 0 ? "" : ` No tool reads ${unread} of the members.`;
  return { cause: "unknown", detail: `No library, object or source that was searched defines it.${caveat}` };
}
