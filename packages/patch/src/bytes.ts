/**
 * Patches and files are handled as latin1 strings, one character a byte, so that every byte survives whatever the
 * encoding. They become real text only to be shown.
 */
export type Bytes = string;

export function fromBuffer(buffer: Buffer): Bytes {
  return buffer.toString("latin1");
}

export function toBuffer(bytes: Bytes): Buffer {
  return Buffer.from(bytes, "latin1");
}

export function toText(bytes: Bytes): string {
  return toBuffer(bytes).toString();
}

/** Each line keeps its newline. */
export function splitLines(bytes: Bytes): Bytes[] {
  return bytes.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A line as it is shown: text, without its ending. */
export function showLine(line: Bytes): string {
  return toText(line.replace(/\r?\n$/, ""));
}
