import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const made: string[] = [];

/** Path → content. `null` deletes a file, and content that starts with `#!` is made executable. */
export type Files = Record<string, string | Buffer | null>;

/** A folder that is removed after the test file has run. */
export function tempDir(files: Files = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "loadbearing-test-")));
  made.push(dir);
  writeFiles(dir, files);
  return dir;
}

export function removeTempDirs() {
  for (const dir of made.splice(0)) fs.rmSync(dir, { recursive: true, force: true });
}

export function writeFiles(dir: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    if (content === null) {
      fs.rmSync(path, { recursive: true });
      continue;
    }
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
    if (content.toString().startsWith("#!")) fs.chmodSync(path, 0o755);
  }
}

/** Every name, mode and content under a folder, `.git` included, to show that a command left it alone. */
export function fingerprint(dir: string) {
  const seen: Record<string, string> = {};
  for (const entry of fs.readdirSync(dir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const content = entry.isFile() ? fs.readFileSync(path) : entry.isSymbolicLink() ? fs.readlinkSync(path) : "";
    seen[path.slice(dir.length)] = `${fs.lstatSync(path).mode} ${createHash("sha1").update(content).digest("hex")}`;
  }
  return seen;
}
