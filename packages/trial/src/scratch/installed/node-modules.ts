// A scratch tree gets a `node_modules` folder of its own, with a link to each of the user's packages. What tools write
// beside the packages then stays in the scratch tree, and a workspace package is the scratch tree's.
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { copyFile, mkdir, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { digest } from "../../cache/digest.ts";

/** One entry of a `node_modules` folder. Paths are from the root, but for the target of a `link`. */
export type Entry =
  | { kind: "link"; path: string; target: string }
  | { kind: "workspace"; path: string; target: string }
  | { kind: "file"; path: string };

/** Tools keep their caches in hidden folders. Only these others belong to the installation. */
const INSTALLED_HIDDEN_FOLDER = /^\.(bin|pnpm|store|prisma|deno|bun)$/;

const Manifest = z.object({
  dependencies: z.record(z.string(), z.unknown()).optional(),
  peerDependencies: z.record(z.string(), z.unknown()).optional(),
  scripts: z.record(z.string(), z.string()).optional(),
});

/** As much of a `package.json` as can be read. */
export function readManifest(folder: string): z.infer<typeof Manifest> {
  try {
    return Manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim()));
  } catch {
    return {};
  }
}

export function listEntries(usersRoot: string, folder: string): Entry[] {
  return readdirSync(join(usersRoot, folder), { withFileTypes: true }).flatMap((entry): Entry[] => {
    const path = join(folder, entry.name);
    const usersPath = join(usersRoot, path);
    if (entry.isFile()) return [{ kind: "file", path }];
    if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) return listEntries(usersRoot, path);
    if (entry.isDirectory() && isCache(entry.name)) return [];
    // A program's link goes through its package's entry, so it follows wherever that leads.
    const text = entry.isSymbolicLink() ? readlinkSync(usersPath) : "";
    if (folder.endsWith("/.bin") && /^\.\.\/[^.]/.test(text)) return [{ kind: "link", path, target: text }];
    if (!existsSync(usersPath)) return [];
    const target = realpathSync(usersPath);
    const inside = relative(usersRoot, target);
    const isProjects = !/^\.\.(\/|$)|(^|\/)node_modules(\/|$)/.test(inside);
    return [isProjects ? { kind: "workspace", path, target: inside } : { kind: "link", path, target }];
  });
}

function isCache(name: string): boolean {
  return name.startsWith(".") && !INSTALLED_HIDDEN_FOLDER.test(name);
}

export async function placeEntries(entries: readonly Entry[], usersRoot: string, scratchRoot: string): Promise<void> {
  for (const folder of new Set(entries.map(({ path }) => dirname(path)))) {
    await mkdir(join(scratchRoot, folder), { recursive: true });
  }
  await Promise.all(
    entries.map((entry) => {
      const path = join(scratchRoot, entry.path);
      if (entry.kind === "file") return copyFile(join(usersRoot, entry.path), path);
      return symlink(entry.kind === "link" ? entry.target : relative(dirname(entry.path), entry.target) || ".", path);
    }),
  );
}

/** Node follows a package's link before it resolves that package's imports, so those are found in the user's checkout. */
export function leadsBack(entries: readonly Entry[], usersRoot: string): { importer: string; imported: string }[] {
  const nameOf = ({ path }: Entry): string => path.replace(/^(.*\/)?node_modules\//, "");
  const own = new Set(entries.filter(({ kind }) => kind === "workspace").map(nameOf));
  if (own.size === 0) return [];
  return entries
    .filter(({ kind }) => kind === "link")
    .flatMap((entry) => {
      const { dependencies, peerDependencies } = readManifest(join(usersRoot, entry.path));
      const imported = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => own.has(name));
      return imported.map((name) => ({ importer: nameOf(entry), imported: name }));
    });
}

/** Changes when anything is installed, removed or edited under the folder. */
export function stateOfFolder(folder: string): string {
  const states = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) {
      const { size, mtimeMs } = lstatSync(path);
      return `${entry.name} ${size} ${mtimeMs}`;
    }
    const isSkipped = entry.name === "__pycache__" || (folder.endsWith("/node_modules") && isCache(entry.name));
    return isSkipped ? [] : `${entry.name} ${stateOfFolder(path)}`;
  });
  return digest(states.sort());
}
