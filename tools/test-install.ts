// Installs the committed HEAD in each way that the README gives, and uses it from outside the checkout.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";

const checkout = resolve(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "loadbearing-install-"));
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|config_local)|NX_|FORCE_COLOR)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  LOADBEARING_CACHE_DIR: join(scratch, "cache"),
  npm_config_prefer_offline: "true",
};

async function run(cwd: string, argv: string[], path = ""): Promise<string> {
  const [program = "", ...args] = argv;
  return (await execa(program, args, { cwd, env: { ...env, PATH: `${path}${process.env.PATH}` }, extendEnv: false }))
    .stdout;
}

function folder(name: string, files: Record<string, string> = {}): string {
  const dir = join(scratch, name);
  mkdirSync(dir);
  for (const [file, text] of Object.entries(files)) writeFileSync(join(dir, file), text);
  return dir;
}

/** A repository whose uncommitted work fixes its check. */
async function fixedProject(): Promise<string> {
  const dir = folder("project", { answer: "41\n" });
  const identity = "-c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false";
  await run(dir, ["sh", "-ec", `git init -q; git add .; git ${identity} commit -qm Start; echo 42 >answer`]);
  return dir;
}

async function useCommand(binDir: string, project: string): Promise<void> {
  for (const command of [["loadbearing"], ["git", "loadbearing"]]) {
    const output = await run(project, [...command, "prove", "--test", "grep 42 answer", "--json"], `${binDir}:`);
    assert.match(output, /"verdict": "proven"/);
  }
}

async function useLibrary(consumer: string, project: string): Promise<void> {
  const program = `import { prove, type ProveResult } from "loadbearing";
    const result: ProveResult = await prove({ cwd: ${JSON.stringify(project)}, test: "grep 42 answer" });
    // @ts-expect-error: the types are real, not \`any\`
    result.noSuchField;
    console.log(result.verdict);`;
  writeFileSync(join(consumer, "use.mts"), program);
  await run(consumer, [
    join(checkout, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "use.mts",
  ]);
  assert.equal(await run(consumer, ["node", "use.mjs"]), "proven");
}

async function installGlobally(name: string, source: string): Promise<string> {
  const prefix = folder(name);
  await run(scratch, ["npm", "install", "--global", "--prefix", prefix, source]);
  return prefix;
}

try {
  const project = await fixedProject();
  const fromGit = `git+file://${checkout}`;
  const ways: Record<string, () => Promise<void>> = {
    "npm pack, then npm install -g": async () => {
      const [packed] = JSON.parse(await run(checkout, ["npm", "pack", "--json", "--pack-destination", scratch])) as {
        filename: string;
      }[];
      const prefix = await installGlobally("packed", join(scratch, packed?.filename ?? ""));
      await useCommand(join(prefix, "bin"), project);
      assert.match(await run(scratch, [join(prefix, "bin/loadbearing"), "demo"]), /mul_mat_q_case/);
      assert.match(
        readFileSync(join(prefix, "lib/node_modules/loadbearing/dist/THIRD-PARTY-LICENSES.txt"), "utf8"),
        /= execa /,
      );
    },
    "npm install -g git+file://": async () =>
      useCommand(join(await installGlobally("global", fromGit), "bin"), project),
    "npm install git+file://": async () => {
      const consumer = folder("consumer", { "package.json": "{}" });
      await run(consumer, ["npm", "install", fromGit]);
      await useCommand(join(consumer, "node_modules/.bin"), project);
      await useLibrary(consumer, project);
    },
  };
  for (const [name, way] of Object.entries(ways)) {
    await way();
    console.log(`ok: ${name}`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
