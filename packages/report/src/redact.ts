import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { escapeRegExp, type Result } from "@loadbearing/model";
import { isObjectId } from "./bundle/limits.ts";
import { evidenceOf } from "./provenance.ts";
import { VOCABULARY } from "./schema.ts";
import { type Commands, findSecrets, type Secret } from "./secrets.ts";

/** A shorter value is hidden only where it is a whole word, since it may well be a piece of another. */
const DISTINCTIVE_LENGTH = 8;
/** A shorter value is hidden only where it is assigned to its variable. */
const SHORTEST = 4;

const HIDDEN = /\[hidden:(\w+)\]/g;

/** Takes secrets and the home folder out of whatever leaves this machine. */
export class Redactor {
  /** Each spelling of a secret → its variable. */
  readonly #names = new Map<string, string>();
  readonly #secrets: readonly Secret[];
  /** JSON that has none of these needs no search, which matters for a list of a million symbols. */
  readonly #needles: string[];
  readonly #secretPattern: RegExp | undefined;
  readonly #homePattern: RegExp | undefined;

  constructor(secrets: readonly Secret[], homes: readonly string[]) {
    this.#secrets = secrets;
    for (const { name, value } of secrets) {
      for (const spelling of spellingsOf(value)) if (!this.#names.has(spelling)) this.#names.set(spelling, name);
    }
    const short = secrets.filter(({ value }) => value.length < SHORTEST);
    this.#secretPattern = anyOf([
      // A text may be redacted twice, and a mark must survive that.
      ...(secrets.length > 0 ? [HIDDEN.source] : []),
      ...longestFirst([...this.#names.keys()].filter((value) => value.length >= SHORTEST)).map((value) =>
        value.length >= DISTINCTIVE_LENGTH
          ? escapeRegExp(value)
          : `(?<![A-Za-z\\d])${escapeRegExp(value)}(?![A-Za-z\\d])`,
      ),
      ...short.map(({ name, value }) => `(?<=${name}=['"]?)${escapeRegExp(value)}(?!\\w)`),
    ]);
    const folders = homes.map((home) => home.replace(/\/+$/, "")).filter((home) => home.startsWith("/"));
    this.#homePattern = anyOf(longestFirst(folders.flatMap(withItsBytes)).map(homePattern));
    this.#needles = [...this.#names.keys(), ...folders].map((text) => JSON.stringify(text).slice(1, -1));
  }

  /** For this process's environment and the checks of a result. */
  static for(result: Result): Redactor {
    const listed: readonly object[] = evidenceOf(result)?.checks ?? ("checks" in result ? result.checks : []);
    const checks = listed.filter((check): check is Commands => "env" in check);
    return Redactor.forChecks("link" in result ? [{ env: {}, build: result.link.command }] : checks);
  }

  static forChecks(checks: readonly Commands[]): Redactor {
    return new Redactor(findSecrets(process.env, checks), homeFolders());
  }

  /** For people. The home folder is written so that a shell expands it again. */
  text(text: string): string {
    return this.#hide(text, (before, after) => (/^[\s(]?$/.test(before) && after === "/" ? "~" : "$HOME"));
  }

  /** For what a replay needs back exactly, as `restore` gives it. */
  reversibly(text: string): string {
    return this.#hide(text, () => mark("HOME"));
  }

  patch(patch: Buffer): Buffer {
    return Buffer.from(this.reversibly(patch.toString("latin1")), "latin1");
  }

  get knowsSecrets(): boolean {
    return this.#secrets.length > 0;
  }

  /** JSON data with every string hidden, but for the words and ids that give a result its structure. */
  data<Data>(data: Data, style: "text" | "reversibly" = "text"): Data {
    const json = JSON.stringify(data);
    if (!this.#needles.some((needle) => json.includes(needle))) return data;
    const hide = (key: string, value: unknown): unknown => {
      if (typeof value !== "string") return value;
      if (this.#secrets.some((secret) => secret.name === key && secret.value === value.trim())) return mark(key);
      const isId = isObjectId(value) && (/tree|commit/i.test(key) || !this.#names.has(value));
      const isStructure = isId || VOCABULARY.has(value) || key === "type" || key === "tone";
      return isStructure ? value : this[style](value);
    };
    return JSON.parse(JSON.stringify(data, hide)) as Data;
  }

  #markFor(found: string): string {
    const name = this.#names.get(found);
    return name === undefined ? found : mark(name);
  }

  #hide(text: string, home: (before: string, after: string) => string): string {
    const safe =
      this.#secretPattern === undefined ? text : text.replaceAll(this.#secretPattern, (found) => this.#markFor(found));
    if (this.#homePattern === undefined) return safe;
    return safe.replaceAll(this.#homePattern, (found, at: number) =>
      home(safe.charAt(at - 1), safe.charAt(at + found.length)),
    );
  }
}

/** The variables whose values were taken out of a text. */
export function hiddenNames(text: string): string[] {
  return [...new Set([...text.matchAll(HIDDEN)].map(([, name = ""]) => name))];
}

/** Puts values where `reversibly` took some out. */
export function restore(text: string, values: Readonly<Record<string, string | undefined>>): string {
  return text.replaceAll(HIDDEN, (found, name: string) => values[name] ?? found);
}

function mark(name: string): string {
  return `[hidden:${name}]`;
}

/** As programs print a value: whole, line by line, and escaped for JSON, a URL, a shell or an HTTP header. */
function spellingsOf(value: string): string[] {
  const lines = value.split(/\r?\n/).filter((line) => line.trim().length >= DISTINCTIVE_LENGTH);
  const encoded = [
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value),
    value.replaceAll("'", "'\\''"),
    ...(value.length >= DISTINCTIVE_LENGTH ? [Buffer.from(value).toString("base64").replace(/=+$/, "")] : []),
  ];
  return [...[value, ...lines.map((line) => line.trim())].flatMap(withItsBytes), ...encoded];
}

/** A patch is searched as Latin-1, which keeps its bytes. */
function withItsBytes(text: string): string[] {
  return [text, Buffer.from(text).toString("latin1")];
}

/** `/root` is also the end of many other paths, so it must start a word or follow a flag such as `-I`. */
function homePattern(home: string): string {
  const start = home.lastIndexOf("/") > 0 ? "" : "(?<=^|[^\\w.~})\\]-]|(?:^|[\\s'\",=])-\\w+|\\x1b\\[[\\d;]*[mK])";
  return `${start}${escapeRegExp(home)}(?![\\w-]|\\.\\w)`;
}

function homeFolders(): string[] {
  try {
    return [homedir(), realpathSync(homedir())];
  } catch {
    return [process.env.HOME ?? ""];
  }
}

function longestFirst(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort((a, b) => b.length - a.length);
}

function anyOf(patterns: readonly string[]): RegExp | undefined {
  return patterns.length === 0 ? undefined : new RegExp(patterns.join("|"), "g");
}
