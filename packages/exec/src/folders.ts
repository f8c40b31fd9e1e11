import { existsSync, statSync } from "node:fs";

/** For a path that the user typed: `stat` alone throws where it leads through a file or a loop of links. */
export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
