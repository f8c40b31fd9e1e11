export { renderTerminal, type TerminalStyle } from "./terminal/render.ts";
export { view } from "./views/index.ts";
