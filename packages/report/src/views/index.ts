import type { Result } from "@loadbearing/model";
import type { Document } from "../document.ts";
import { viewApply } from "./apply.ts";
import { viewBisect } from "./bisect.ts";
import { viewCheck } from "./check.ts";
import { viewDemo } from "./demo.ts";
import { viewFlags } from "./flags.ts";
import { viewGatesDefines, viewGatesMacro, viewGatesUses } from "./gates.ts";
import { viewIsolate } from "./isolate.ts";
import { viewPlan } from "./plan.ts";
import { viewProve } from "./prove.ts";
import { viewReplay } from "./replay.ts";
import { viewCache, viewDoctor, viewInit } from "./setup.ts";
import { viewPull } from "./symbols-pull.ts";
import { viewAudit, viewDiff, viewList, viewWhy } from "./symbols.ts";

export function view(result: Result): Document {
  switch (result.command) {
    case "apply":
      return viewApply(result);
    case "cache":
      return viewCache(result);
    case "bisect":
      return viewBisect(result);
    case "check":
      return viewCheck(result);
    case "demo":
      return viewDemo(result, view);
    case "doctor":
      return viewDoctor(result);
    case "init":
      return viewInit(result);
    case "flags":
      return viewFlags(result);
    case "gates defines":
      return viewGatesDefines(result);
    case "gates macro":
      return viewGatesMacro(result);
    case "gates uses":
      return viewGatesUses(result);
    case "isolate":
      return viewIsolate(result);
    case "plan":
      return viewPlan(result);
    case "prove":
      return viewProve(result);
    case "replay":
      return viewReplay(result);
    case "symbols list":
      return viewList(result);
    case "symbols pull":
      return viewPull(result);
    case "symbols why":
      return viewWhy(result);
    case "symbols diff":
      return viewDiff(result);
    case "symbols audit":
      return viewAudit(result);
  }
}
