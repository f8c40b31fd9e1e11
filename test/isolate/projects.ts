import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { tempDir } from "../support/files.ts";

/** One small project in each build system: a generated header, a precompiled one, and a source in two targets. */
export const SOURCES = {
  "include/deep.h": "#define DEEP 1\n",
  "include/shared.h": '#include "deep.h"\n',
  "include/pre.h": "#define PRE 1\n",
  "table.txt": "7\n",
  "gen.c":
    '#include <stdio.h>\nint main(int n, char **v) { int x; FILE *in = fopen(v[1], "r");\n' +
    'return n != 3 || fscanf(in, "%d", &x) != 1 || fprintf(fopen(v[2], "w"), "#define TABLE %d\\n", x) < 0; }\n',
  "src/twice.c": '#include "shared.h"\nint twice(void) { return DEEP + SIDE; }\n',
  "src/table.c": '#include "table.h"\nint table(void) { return TABLE; }\n',
  "src/main.c": "int twice(void), table(void);\nint main(void) { return twice() + table() + PRE; }\n",
  "src/alone.c": "int alone(void) { return 1; }\n",
  "src/orphan.c": "int orphan;\n",
  "README.md": "A project.\n",
};

const CMAKE = `cmake_minimum_required(VERSION 3.18)
project(p C)
include_directories(include \${CMAKE_BINARY_DIR})
add_executable(gen gen.c)
add_custom_command(OUTPUT table.h COMMAND gen \${CMAKE_SOURCE_DIR}/table.txt table.h DEPENDS table.txt)
add_library(one STATIC src/twice.c)
add_library(two STATIC src/twice.c)
add_library(table STATIC src/table.c table.h)
add_library(alone STATIC src/alone.c)
add_library(extra STATIC EXCLUDE_FROM_ALL src/orphan.c)
target_compile_definitions(one PRIVATE SIDE=1 "TEXT=\\"a $b\\"")
target_compile_definitions(two PRIVATE SIDE=2)
add_executable(app src/main.c)
target_precompile_headers(app PRIVATE include/pre.h)
target_link_libraries(app one table)
`;

const MESON = `project('p', 'c')
inc = include_directories('include')
gen = executable('gen', 'gen.c')
h = custom_target('h', input: 'table.txt', output: 'table.h', command: [gen, '@INPUT@', '@OUTPUT@'])
one = static_library('one', 'src/twice.c', include_directories: inc, c_args: '-DSIDE=1')
two = static_library('two', 'src/twice.c', include_directories: inc, c_args: '-DSIDE=2')
static_library('alone', 'src/alone.c')
table = static_library('table', 'src/table.c', h)
executable('app', 'src/main.c', c_pch: 'include/pre.h', link_with: [one, table])
`;

const MAKE = `CFLAGS = -Iinclude -I. $$(echo -O1)
all: src/alone.o table.h app two
gen: gen.c
table.h: gen table.txt
\t./gen table.txt $@
one.o: src/twice.c
\t@$(CC) $(CFLAGS) -DSIDE=1 -MMD \\
\t  -c $< -o $@
two.o: src/twice.c
\t$(CC) $(CFLAGS) -DSIDE=2 -c $< -o $@
one two: %: %.o
\tar rcs $@ $<
include/pre.h.gch: include/pre.h
\t$(CC) $(CFLAGS) -x c-header $< -o $@
app: src/main.c src/table.o one include/pre.h.gch
\t$(CC) $(CFLAGS) -include include/pre.h -o $@ src/main.c src/table.o one -lm
`;

const cmake = (generator: string) => ({
  files: { "CMakeLists.txt": CMAKE },
  args: ["--configure", `cmake -S . -B build -G '${generator}'`, "--build", "cmake --build build"],
});

export const SYSTEMS = {
  ninja: { tool: "ninja", ...cmake("Ninja") },
  makefiles: { tool: "make", ...cmake("Unix Makefiles") },
  meson: {
    tool: "meson",
    files: { "meson.build": MESON },
    args: ["--configure", "meson setup build", "--build", "ninja -C build"],
  },
  make: { tool: "make", files: { Makefile: MAKE }, args: ["--build", "make"] },
};

/** A compiler that notes its arguments. `take` gives the files that it has compiled, or only preprocessed, since the last time. */
export function countingCompiler() {
  const dir = tempDir();
  const [path, log] = [join(dir, "cc"), join(dir, "calls")];
  writeFileSync(path, `#!/bin/sh\necho "$*" >> ${log}\nexec cc "$@"\n`);
  chmodSync(path, 0o755);
  const take = () => {
    const calls = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
    rmSync(log, { force: true });
    const sources = (lines: string[]) =>
      lines
        .flatMap((line) => line.match(/\S*src\/\w+\.c(?= |$)/g) ?? [])
        .map((file) => basename(file))
        .sort((a, b) => a.localeCompare(b));
    return {
      compiled: sources(calls.filter((line) => !/ -[ME] /.test(line))),
      preprocessed: sources(calls.filter((line) => / -[ME] /.test(line))),
    };
  };
  return { path, take };
}

/** Each file's verdict, by its name. */
export function verdicts(result: { files: { file: string; verdict: string }[] }) {
  return Object.fromEntries(result.files.map(({ file, verdict }) => [file, verdict]));
}
