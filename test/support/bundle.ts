import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "tsdown";
import manifest from "../../package.json" with { type: "json" };

/** Lays the package out as it ships, so that end-to-end tests run the bundled command. */
export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "loadbearing-package-"));
  await build({ outDir: join(folder, "dist"), dts: false, logLevel: "error" });
  for (const name of ["package.json", ...manifest.files.filter((file) => file !== "dist")]) {
    symlinkSync(resolve(name), join(folder, name));
  }
  project.provide("bin", join(folder, "dist", "bin.js"));
  return () => rmSync(folder, { recursive: true });
}
