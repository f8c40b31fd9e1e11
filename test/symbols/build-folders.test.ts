import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { example } from "../support/example.ts";
import { fingerprint, tempDir } from "../support/files.ts";
import { sh, testWith } from "../support/tools.ts";
import { built, names, refusal, symbols } from "./support.ts";

const PROJECT = {
  "my project/CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_subdirectory(sub)",
  "my project/sub/CMakeLists.txt": `add_library(a STATIC a.c spare.c)
    add_library(b STATIC b.c)
    target_link_libraries(a b)
    target_link_libraries(b a)
    add_executable(app main.c)
    set_target_properties(app PROPERTIES OUTPUT_NAME "my app" BUILD_RPATH "$ORIGIN/lib")
    target_link_libraries(app b)
    target_link_options(app PRIVATE -L\${CMAKE_CURRENT_BINARY_DIR})
    add_custom_command(TARGET app PRE_LINK COMMAND sh -c "echo >>before" VERBATIM)
    add_custom_command(TARGET app POST_BUILD COMMAND sh -c "echo >>after" VERBATIM)`,
  "my project/meson.build": `project('p', 'c')
a = static_library('a', 'sub/a.c', 'sub/spare.c')
executable('app', 'sub/main.c', 'sub/b.c', link_with: a)`,
  "my project/sub/main.c": "int b(void); int main(void) { return b(); }",
  "my project/sub/b.c": "int a(void); int b(void) { return a(); }",
  "my project/sub/a.c": "int a(void) { return 0; }",
  "my project/sub/spare.c": "int spare(void) { return 0; }",
};
const LINK = ["--build-dir", "build", "--target", "app"];

describe.each([
  ["CMake with Makefiles", "make", "cmake -B build -G 'Unix Makefiles' && make -C build", "build/sub/liba.a"],
  [
    "CMake with Ninja and response files",
    "ninja",
    "cmake -B build -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=1 && ninja -C build",
    "build/sub/liba.a",
  ],
  [
    "Meson",
    "meson",
    "CCACHE_DISABLE=1 && export CCACHE_DISABLE && meson setup build && ninja -C build",
    "build/liba.a",
  ],
])("%s", (_, tool, script, archive) => {
  testWith(tool)("pulls with the real command, here and after the folder has moved", async () => {
    const made = join(built(PROJECT, `cd 'my project' && ${script}`), "my project");
    const expected = {
      status: 0,
      members: [{ verdict: "load-bearing", undefined: [{ name: "a" }] }, { verdict: "not-needed" }],
    };
    const before = fingerprint(made);
    expect(await symbols(made, "pull", archive, "--all", ...LINK)).toMatchObject(expected);
    expect(fingerprint(made)).toEqual(before);
    expect(await refusal(made, "why", "--build-dir", "build", "--target", "apq")).toContain("Did you mean app?");
    expect(await refusal(made, "why", "--build-dir", "build", "--target", "a")).toContain("a is a static library");

    sh(made, "touch -d '1 minute' CMakeLists.txt meson.build");
    expect((await symbols(made, "why", ...LINK)).notes).toEqual([expect.stringContaining("has changed since")]);

    const moved = join(tempDir(), "elsewhere");
    renameSync(made, moved);
    const unmapped = await symbols(moved, "pull", archive, "--all", ...LINK);
    expect(unmapped.error?.message ?? unmapped.notes.join()).toContain(`--path-map '${made}=${moved}'`);
    expect(await symbols(moved, "pull", archive, "--all", ...LINK, "--path-map", `${made}=.`)).toMatchObject(expected);
  });
});

testWith("hipcc")("the example's missing instance, as gfx906 code linked by lld", async () => {
  const project = await example("missingInstance");
  project.applyFix();
  project.build(project.hip);
  const archive = `build/${project.archive}`;
  const result = await symbols(
    project.dir,
    "pull",
    archive,
    project.member,
    "--build-dir",
    "build",
    "--target",
    project.target,
  );
  expect(result).toMatchObject({ status: 0, verdict: "load-bearing", relinks: 2 });
  expect(result.members[0].undefined).toMatchObject([
    { demangled: project.symbol, referencedBy: ["libstrata_mmq.a(moe_mmq.cu.o)"] },
  ]);
  const listed = await symbols(project.dir, "list", archive, "--match", "mul_mat_q_case<(ggml_type)14>");
  expect(listed.symbols.map(({ type, member }) => `${type} ${member}`)).toEqual([
    "U moe_mmq.cu.o",
    `W ${project.member}`,
  ]);
  expect(result.members[0].failures[0].message).toMatch(/^undefined symbol: void mul_mat_q_case<\(ggml_type\)14>/);
});

const DEVICE_CODE = {
  "kernel.cu":
    "__device__ int on_device();\n__global__ void kernel(int *out) { *out = on_device(); }\nint main(int n, char **) { if (n > 9) kernel<<<1, 1>>>(0); }",
  "device.cu": "__device__ int on_device() { return 1; }",
};

testWith("nvcc")("nvcc's device link is run again too", async () => {
  const dir = built(DEVICE_CODE, "nvcc -dc kernel.cu device.cu && ar rc libd.a device.o");
  const before = fingerprint(dir);
  const link = "nvcc -dlink kernel.o libd.a -o dlink.o && nvcc -o app kernel.o dlink.o libd.a";
  const result = await symbols(dir, "pull", "libd.a", "device.o", "--link", link);
  expect(result.verdict).toBe("load-bearing");
  expect(names(result.members[0].undefined)).toEqual(["on_device()"]);
  expect(fingerprint(dir)).toEqual(before);
});

testWith("hipcc")("a HIP member that nm shows as empty is not taken for unused", async () => {
  const flags = "-fgpu-rdc --offload-arch=gfx906";
  const script = `for f in kernel device; do hipcc ${flags} -include hip/hip_runtime.h -c $f.cu -o $f.o; done; ar rc libd.a device.o`;
  const dir = built(DEVICE_CODE, script);
  expect((await symbols(dir, "audit", "libd.a")).notes).toEqual([expect.stringContaining("is not audited")]);
  const result = await symbols(
    dir,
    "pull",
    "libd.a",
    "--all",
    "--link",
    `hipcc ${flags} --hip-link -B"$(hipcc -print-resource-dir --offload-arch=gfx906)/../../../bin" -o app kernel.o libd.a`,
  );
  expect(result.members).toMatchObject([{ verdict: "load-bearing", undefined: [{ demangled: "on_device()" }] }]);
});
