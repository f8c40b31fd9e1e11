import { describeFailure } from "@loadbearing/diagnostics";
import type { Result } from "@loadbearing/model";
import { type Block, textOf } from "../document.ts";
import { view } from "../views/index.ts";

export interface TerminalStyle {
  colour: boolean;
  width: number;
}

export function renderTerminal(result: Result, _style: TerminalStyle): string {
  const { headline, blocks, notShown, nextSteps } = view(result);
  const next = nextSteps.map(({ text, command }) => (command === undefined ? text : `${text}\n  ${command}`));
  const sections = [
    headline,
    ...blocks.map(renderBlock),
    ...result.notes,
    ...notShown.map((text) => `Not shown: ${text}`),
    ...next,
  ];
  return `${sections.join("\n\n")}\n`;
}

function renderBlock(block: Block): string {
  if (block.type === "paragraph") return block.text;
  const lines = linesOf(block).map((line) => `  ${line}`);
  return [...(block.title === undefined ? [] : [block.title]), ...lines].join("\n");
}

function linesOf(block: Exclude<Block, { type: "paragraph" }>): string[] {
  switch (block.type) {
    case "code":
      return block.text.split("\n");
    case "list":
      return block.items.map(textOf);
    case "failures":
      return block.failures.map(describeFailure);
    case "table": {
      const rows = [block.columns, ...block.rows.map((row) => row.map(textOf))];
      const widths = block.columns.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
      return rows.map((row) =>
        row
          .map((text, column) => text.padEnd(widths[column] ?? 0))
          .join("  ")
          .trimEnd(),
      );
    }
  }
}
