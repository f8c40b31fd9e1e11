import { createHash } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadbearingJson } from "../support/cli.ts";
import { tempDir } from "../support/files.ts";
import { repo } from "../support/repo.ts";
import { sh, testWith } from "../support/tools.ts";

const fetching = (details: string) => ({
  ".gitignore": "build/\n",
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.24)
project(p NONE)
include(FetchContent)
FetchContent_Declare(dep ${details})
FetchContent_MakeAvailable(dep)
`,
});

async function finds(dir: string, configure: string, test: string) {
  const { result } = await loadbearingJson(dir, ["check", "--no-cache", "--configure", configure, "--test", test]);
  return result.verdict;
}

test("what the user's FetchContent cloned is not fetched again, until its pin moves", async () => {
  const upstream = repo({ version: "1" });
  upstream.git("tag", "v1");
  const pinnedTo = (pin: string) => fetching(`GIT_REPOSITORY file://${upstream.dir} GIT_TAG ${pin}`);
  const { dir, write } = repo(pinnedTo("v1"));
  sh(dir, "cmake -B build; echo edited >build/_deps/dep-src/version");
  const has = (version: number) => finds(dir, "cmake -B build", `grep -x ${version} build/_deps/dep-src/version`);
  const offline = async (version: number) => {
    renameSync(upstream.dir, `${upstream.dir}-away`);
    return has(version).finally(() => renameSync(`${upstream.dir}-away`, upstream.dir));
  };
  expect(await offline(1)).toBe("pass");
  write(pinnedTo(upstream.commit({ version: "2" })));
  expect([await has(2), await offline(2)]).toEqual(["pass", "pass"]);
});

test.each([true, false])("an archive is downloaded once (with a hash: %s)", async (isHashed) => {
  const source = tempDir({ "dep/version": "1" });
  sh(source, "tar czf dep.tar.gz dep");
  const archive = readFileSync(join(source, "dep.tar.gz"));
  let requests = 0;
  const server = createServer((_, response) => void (requests++, response.end(archive)));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/dep.tar.gz`;
    const hash = isHashed ? `URL_HASH SHA256=${createHash("sha256").update(archive).digest("hex")}` : "";
    const { dir, write } = repo(fetching(`URL ${url} ${hash}`));
    const has = () => finds(dir, "no_proxy=127.0.0.1 cmake -B build", "grep 1 build/_deps/dep-src/version");
    expect([await has(), await has(), requests]).toEqual(["pass", "pass", 1]);
    write(fetching(`URL ${url.replace("dep.", "other.")} ${hash}`));
    expect([await has(), requests]).toEqual(["pass", 2]);
  } finally {
    server.close();
  }
});

testWith("meson", "ninja")("a Meson wrap that the user has is not fetched again", async () => {
  const upstream = repo({ "meson.build": "project('dep')\n" });
  const { dir } = repo({
    ".gitignore": "build/\nsubprojects/dep/\n",
    "meson.build": "project('p')\nsubproject('dep')\n",
    "subprojects/dep.wrap": `[wrap-git]\nurl = file://${upstream.dir}\nrevision = ${upstream.git("rev-parse", "HEAD")}\n`,
  });
  sh(dir, `meson setup build; rm -rf ${upstream.dir}/.git`);
  expect(await finds(dir, "meson setup build", "test -e subprojects/dep/meson.build")).toBe("pass");
});

testWith("meson", "ninja")("a kept archive gives way to another of its name", async () => {
  const server = tempDir({ "dep/meson.build": "project('dep')\n" });
  const wrapOf = (version: number) => {
    const hash = sh(server, `echo ${version} >dep/version; tar czf dep.tar.gz dep; sha256sum <dep.tar.gz`).slice(0, 64);
    const source = `source_url = file://${server}/dep.tar.gz\nsource_filename = dep.tar.gz\nsource_hash = ${hash}\n`;
    return { "subprojects/dep.wrap": `[wrap-file]\ndirectory = dep\n${source}` };
  };
  const { dir, write } = repo({ "meson.build": "project('p')\nsubproject('dep')\n", ...wrapOf(1) });
  const has = (version: number) => finds(dir, "meson setup build", `grep ${version} subprojects/dep/version`);
  expect(await has(1)).toBe("pass");
  write(wrapOf(2));
  expect(await has(2)).toBe("pass");
  sh(server, "rm dep.tar.gz");
  expect(await has(2)).toBe("pass");
});
