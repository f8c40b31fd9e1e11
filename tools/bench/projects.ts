import type { Bench } from "./bench.ts";

export type Files = Record<string, string>;

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** A repository with one commit for each map of files. Commit N has the subject "Commit N", and the first the tag `good`. */
export async function history(bench: Bench, name: string, commits: Files[]): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = commits.map((files, number) => {
    const edits = Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
    const committer = `committer Bench <bench@example.invalid> ${1_700_000_000 + number * 60} +0000`;
    const tag = number === 0 ? "reset refs/tags/good\nfrom refs/heads/main\n" : "";
    return `commit refs/heads/main\n${committer}\n${data(`Commit ${number}`)}${edits.join("")}${tag}`;
  });
  const dir = bench.folder(name);
  await bench.shell(dir, "git init -q -b main; git fast-import --quiet; git reset -q --hard", stream.join(""));
  return dir;
}

export const UNITS = 120;
const GROUPS = 12;

/** Each unit includes a header that all share, and one that its group of ten shares. */
export function unit(number: number, revision = 0, answer = "1"): Files {
  const text = `#include "common.h"
#include "group${number % GROUPS}.h"
int unit${number}() {
  std::vector<int> values(width${number % GROUPS} + ${revision}, 1);
  values.insert(values.begin(), ${answer});
  return values.front();
}
`;
  return { [`src/unit${number}.cpp`]: text };
}

export function commonHeader(revision: number): Files {
  return { "src/common.h": `#pragma once\n#include <vector>\nconstexpr int revision = ${revision};\n` };
}

export function groupHeader(group: number, name = `width${group}`): Files {
  return { [`src/group${group}.h`]: `#pragma once\nconstexpr int ${name} = 4;\n` };
}

/** A CMake library of 120 C++ units, and a program that exits 0 if each of them answers 1. */
export function library(): Files {
  const units = range(UNITS);
  const files = {
    ".gitignore": "/build/\n",
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
project(bench CXX)
add_library(units STATIC ${units.map((number) => `src/unit${number}.cpp`).join(" ")})
add_executable(app src/main.cpp)
target_link_libraries(app units)
`,
    "src/main.cpp": `${units.map((number) => `int unit${number}();\n`).join("")}int main() {
  return ${units.map((number) => `unit${number}()`).join(" + ")} != ${UNITS};
}
`,
  };
  return Object.assign(
    files,
    commonHeader(0),
    ...range(GROUPS).map((group) => groupHeader(group)),
    ...units.map((number) => unit(number)),
  ) as Files;
}

/** A text of numbered lines in which every tenth is an option, so that each option is a hunk of its own. */
export function options(count: number, value: string): Files {
  return {
    options: range(count * 10)
      .map((line) => (line % 10 === 0 ? `option${line / 10}=${value}\n` : `# line ${line}\n`))
      .join(""),
  };
}
