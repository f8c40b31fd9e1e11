import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { split } from "shlex";
import { expect, test } from "vitest";
import { loadbearing } from "./support/cli.ts";
import { tempDir } from "./support/files.ts";

const readme = readFileSync("README.md", "utf8");

/** The compiler's quotes depend on the locale, and line breaks on the length of the words. */
const plain = (text) => text.replaceAll(/[‘’`]/g, "'").replaceAll(/\s+/g, " ").trim();

test("the README's commands print what it shows", async () => {
  const dir = tempDir();
  const [, setUp, project] = /`loadbearing (demo --keep (\w+))`/.exec(readme)!;
  expect((await loadbearing(dir, split(setUp))).status).toBe(0);

  const sessions = [...readme.matchAll(/```console\n([^]*?)```/g)].flatMap(([, block]) =>
    block.split(/^\$ loadbearing /m).slice(1),
  );
  expect(sessions.length).toBeGreaterThan(3);
  for (const session of sessions) {
    const [command, ...shown] = session.split("\n");
    const { status, stdout, stderr } = await loadbearing(join(dir, project), split(command));
    expect(status, stdout + stderr).toBe(0);
    for (const passage of shown.join("\n").split(/^\.\.\.$/m)) expect(plain(stdout)).toContain(plain(passage));
  }
});

test("every link between the pages leads somewhere, and the README lists every page", () => {
  const pages = readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`);
  for (const page of ["README.md", "CONTRIBUTING.md", ...pages]) {
    for (const [, target] of readFileSync(page, "utf8").matchAll(/\]\(([\w./-]+)(?:#[\w-]+)?\)/g)) {
      expect(existsSync(join(dirname(page), target)), `${page} → ${target}`).toBe(true);
    }
  }
  expect(pages.filter((page) => !readme.includes(`](${page})`))).toEqual([]);
});
