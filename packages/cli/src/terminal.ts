import type { TerminalStyle } from "@loadbearing/report";

export function styleOf(stream: NodeJS.WriteStream): TerminalStyle {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isForced = Boolean(FORCE_COLOR) && FORCE_COLOR !== "0";
  return {
    colour: !NO_COLOR && (isForced || (stream.isTTY && TERM !== "dumb")),
    width: (stream.isTTY && stream.columns) || 80,
  };
}
