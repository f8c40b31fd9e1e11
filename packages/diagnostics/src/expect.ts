import type { Failure } from "@loadbearing/model";
import { canonicalSymbol } from "./identity.ts";
import { straightQuotes, withoutHints } from "./text.ts";

/** Whether the failure's own message, symbol, test name or test output contains the text. */
export function matchesText(failure: Failure, text: string): boolean {
  const wanted = straightQuotes(text);
  const { message, symbol, test, output } = failure;
  if ([message, symbol, test, output].some((own) => own && straightQuotes(own).includes(wanted))) return true;
  if (symbol !== undefined && canonicalSymbol(symbol).includes(canonicalSymbol(wanted) || wanted)) return true;
  return isPastedLine(failure, wanted);
}

/** People paste a whole line of a log, with the place and the hint that `message` leaves out. */
function isPastedLine({ message, file }: Failure, text: string): boolean {
  const [, place = "", words = ""] = /^(?:(\S+?)(?::\d+){0,2}: )?(?:fatal )?error: (.+)$/.exec(text.trim()) ?? [];
  const name = place.split("/").at(-1) ?? "";
  const sameFile = name === "" || file === undefined || file.split("/").at(-1) === name;
  const own = withoutHints(words);
  return own !== "" && sameFile && straightQuotes(message).startsWith(own);
}
