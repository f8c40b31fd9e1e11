import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { StringDecoder } from "node:string_decoder";

const LONGEST_LINE = 64 << 10;
/** The pieces of an endless line overlap, so that a message which straddles a cut is whole in one of them. */
const OVERLAP = 4 << 10;

/** Gives each line of a log, in bounded memory whatever its size or bytes. An endless line comes in pieces. */
export async function forEachLine(path: string, onLine: (line: string) => void): Promise<void> {
  const decoder = new StringDecoder();
  let pending = "";
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    const lines = (pending + decoder.write(chunk)).split("\n");
    pending = lines.pop() ?? "";
    for (const line of lines) onLine(cutToLength(line, onLine));
    pending = cutToLength(pending, onLine);
  }
  pending += decoder.end();
  if (pending !== "") onLine(pending);
}

function cutToLength(line: string, onPiece: (piece: string) => void): string {
  let rest = line;
  for (; rest.length > LONGEST_LINE; rest = rest.slice(LONGEST_LINE - OVERLAP)) onPiece(rest.slice(0, LONGEST_LINE));
  return rest;
}

/** The end of a log, to show. */
export async function lastLines(path: string, howMany: number): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, 4096);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.toString().trimEnd().split("\n").slice(-howMany).join("\n");
  } finally {
    await file.close();
  }
}
