import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { quote, quoteAll } from "@loadbearing/exec";

/**
 * A build that stops at its first error hides the others, and with several jobs it shows a different one each time.
 * make takes `-k` from the environment. ninja has no such variable, so these stand in front of it on the PATH.
 */
const SHIMS = {
  ninja: 'exec ninja -k 0 "$@"',
  // CMake calls ninja by the absolute path that it found when configuring.
  cmake: `if [ "$1" = --build ] && [ -f "$2/build.ninja" ]; then
  case " $* " in *" -- "*) exec cmake "$@" -k 0 ;; *) exec cmake "$@" -- -k 0 ;; esac
fi
exec cmake "$@"`,
};

/** The build command, made to keep going after an error. */
export async function keepingGoing(command: string, controlDir: string): Promise<string> {
  const preamble = ['export MAKEFLAGS="k $MAKEFLAGS"'];
  const dirOf = (tool: string): string => join(controlDir, `shim-${tool}`);
  // Each takes all of them off the PATH, so that CMake never records a shim as the real ninja.
  const leavePath = `for dir in ${quoteAll(Object.keys(SHIMS).map(dirOf))}; do
  case $PATH in *"$dir":*) PATH=\${PATH%%"$dir":*}\${PATH#*"$dir":} ;; esac
done`;
  for (const [tool, body] of Object.entries(SHIMS)) {
    const dir = dirOf(tool);
    await mkdir(dir, { recursive: true });
    await writeFile(join(dir, tool), `#!/bin/sh\n${leavePath}\n${body}\n`, { mode: 0o755 });
    preamble.push(`if command -v ${tool} >/dev/null; then PATH=${quote(dir)}:$PATH; fi`);
  }
  return `${preamble.join("; ")}; ${command}`;
}
