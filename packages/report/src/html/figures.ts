import type { Result } from "@loadbearing/model";
import type { Content } from "../markup.ts";

/** What only a page can draw, and so no view describes. */
export function figuresOf(_result: Result): Content {
  return false;
}
