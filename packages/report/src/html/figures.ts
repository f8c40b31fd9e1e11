import type { Result } from "@loadbearing/model";
import type { Block } from "../document.ts";
import type { Content } from "../markup.ts";
import { bisectFigures } from "./bisect.ts";
import { proveFigures } from "./prove.ts";
import { pullFigures, whyFigures } from "./symbols.ts";

/** What only a page can draw, and so no view describes. */
export function figuresOf(result: Result): Content {
  switch (result.command) {
    case "bisect":
      return bisectFigures(result);
    case "prove":
      return proveFigures(result);
    case "symbols pull":
      return pullFigures(result);
    case "symbols why":
      return whyFigures(result);
    default:
      return false;
  }
}

/** The blocks of a view, less the failures that a figure shows beside their part. */
export function blocksBesideFigures(result: Result, blocks: readonly Block[]): Block[] {
  const parts = result.command === "prove" ? result.parts : [];
  const drawn = new Set(parts.map((part) => JSON.stringify(part.failures)));
  return blocks.filter((block) => block.type !== "failures" || !drawn.has(JSON.stringify(block.failures)));
}
