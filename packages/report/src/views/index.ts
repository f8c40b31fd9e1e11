import type { Result } from "@loadbearing/model";
import type { Document } from "../document.ts";
import { viewCheck } from "./check.ts";
import { viewDoctor, viewInit } from "./setup.ts";

export function view(result: Result): Document {
  switch (result.command) {
    case "check":
      return viewCheck(result);
    case "doctor":
      return viewDoctor(result);
    case "init":
      return viewInit(result);
  }
}
