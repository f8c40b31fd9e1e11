import type { Result } from "@loadbearing/model";
import type { Document } from "../document.ts";
import { viewCheck } from "./check.ts";

export function view(result: Result): Document {
  switch (result.command) {
    case "check":
      return viewCheck(result);
  }
}
