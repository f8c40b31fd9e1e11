import { statfs } from "node:fs/promises";

const LEAST_FREE_BYTES = 256 << 10;

/** On a full disk a tool cannot even log that the disk is full, so we look for ourselves. */
export async function isDiskFull(path: string): Promise<boolean> {
  const disk = await statfs(path).catch(() => undefined);
  if (disk === undefined || disk.blocks === 0) return false;
  const freeBlocks = process.getuid?.() === 0 ? disk.bfree : disk.bavail;
  return freeBlocks * disk.bsize < LEAST_FREE_BYTES || (disk.files > 0 && disk.ffree === 0);
}
