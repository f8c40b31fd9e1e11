import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { type Environment, findProgram, inheritedEnvironment } from "@loadbearing/exec";
import type { Check } from "@loadbearing/model";
import { namedFolders, namedWords } from "../checks/words.ts";
import { KNOWN_TOOLS } from "../toolchain.ts";
import { digest } from "./digest.ts";

/** These differ between terminals and jobs, and decide no build. docs/cache.md lists them. */
const INCIDENTAL_VARIABLE = new RegExp(
  `^(${[
    "_|PWD|OLDPWD|INIT_CWD|SHLVL|COLUMNS|LINES|LS_COLORS|NO_COLOR|FORCE_COLOR|COLORTERM|COLORFGBG|EDITOR|VISUAL|PAGER",
    "STY|WINDOW|WINDOWID|GPG_TTY|DBUS_SESSION_BUS_ADDRESS|INVOCATION_ID|JOURNAL_STREAM|SLURM_JOB_?ID",
    "(TERM|SSH_|TMUX|XDG_SESSION_|VSCODE_|ITERM_|KITTY_|KONSOLE_|GNOME_TERMINAL_|WEZTERM_|ALACRITTY_|WT_).*",
    "GIT_(AUTHOR_.*|COMMITTER_.*|EDITOR|PAGER|EXEC_PATH)|LOADBEARING_(CACHE_.*|MARK)",
  ].join("|")})$`,
);

/** A build reads these without its commands naming them, and they may name programs and files. */
const TOOL_VARIABLES =
  "CC CXX CUDACXX HIPCXX LD AR CMAKE_TOOLCHAIN_FILE CFLAGS CXXFLAGS CPPFLAGS CUDAFLAGS HIPFLAGS LDFLAGS".split(" ");

const LARGEST_HASHED_FILE = 1 << 20;

/** A digest of what decides these commands' outcome from outside the tree: variables, programs and named files. */
export function surroundings(check: Check, commands: readonly (string | undefined)[], root: string): string {
  const env = { ...inheritedEnvironment(), ...check.env };
  const variables = Object.entries(env)
    .filter(([name]) => name in check.env || !INCIDENTAL_VARIABLE.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const texts = [...commands, ...TOOL_VARIABLES.map((name) => env[name]), ...Object.values(check.env)];
  // A path may be joined to its option, as in `-T/opt/board.ld` or `@/opt/flags`.
  const asPath = (word: string): string => word.replaceAll("{root}", () => root).replace(/^(?:@|-[A-Za-z]+)(?=\/)/, "");
  const words = [...KNOWN_TOOLS, ...texts.flatMap((text) => namedWords(text ?? "", env)).map(asPath)];
  const folders = commands.flatMap((text) => namedFolders(text ?? "", env).map(asPath)).filter(isAbsolute);
  const inFolders = folders.flatMap((folder) => words.map((word) => join(folder, word)));
  const files = [...new Set([...words, ...inFolders])].map((word) => stateOfFile(word, env));
  return digest([commands, variables, files]);
}

function stateOfFile(word: string, env: Environment): string | undefined {
  if (/^\/(dev|proc|sys)\//.test(word)) return undefined;
  const path = isAbsolute(word) ? word : word.includes("/") ? undefined : findProgram(word, env.PATH);
  try {
    const stat = path === undefined ? undefined : statSync(path);
    if (path === undefined || !stat?.isFile()) return undefined;
    const content = stat.size <= LARGEST_HASHED_FILE ? digest(readFileSync(path)) : `${stat.size} ${stat.mtimeMs}`;
    return `${realpathSync(path)} ${stat.mode} ${content}`;
  } catch {
    return undefined; // Most words name no file.
  }
}
