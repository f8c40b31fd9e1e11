import type { TerminalStyle } from "@loadbearing/report";

export function styleOf(stream: NodeJS.WriteStream): TerminalStyle {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isForced = Boolean(FORCE_COLOR) && FORCE_COLOR !== "0";
  // A pipe's `isTTY` is undefined, whatever its type says, and picocolors would take that for "guess".
  const isTerminal = Boolean(stream.isTTY) && TERM !== "dumb";
  return {
    colour: !NO_COLOR && (isForced || isTerminal),
    width: (stream.isTTY && stream.columns) || 80,
  };
}
