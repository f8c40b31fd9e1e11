import { basename } from "node:path";
import type { BinaryFile, Member } from "@loadbearing/binary";
import { count, didYouMean, list, UsageError } from "@loadbearing/model";
import { listedName } from "../files.ts";

/** The members that the user named: by the name that `ar t` lists, or as `NAME#2` for the second of a name. */
export function chooseMembers(archive: BinaryFile, shown: string, wanted: readonly string[]): Member[] {
  const named = (name: string): Member[] => {
    const exact = archive.members.filter(
      (member) => member.name === name || listedName(archive, shown, member) === name,
    );
    // A thin archive lists paths, and the file's name is enough.
    return exact.length > 0 ? exact : archive.members.filter((member) => basename(member.name) === name);
  };
  const chosen = wanted.map((text) => {
    const [, name = text, number] = (named(text).length === 0 && /^(.+)#(\d+)$/.exec(text)) || [];
    const namesakes = named(name);
    if (namesakes.length === 0) {
      const names = archive.members.map((member) => basename(member.name));
      throw new UsageError(
        `${shown} has no member ${name}.${didYouMean(basename(name), names) || ` \`ar t ${shown}\` lists its members.`}`,
      );
    }
    const member = number === undefined && namesakes.length > 1 ? undefined : namesakes[Number(number ?? 1) - 1];
    if (member !== undefined) return member;
    const choices = namesakes.map((_, at) => `${name}#${at + 1}`);
    throw new UsageError(
      `${shown} has ${count(namesakes.length, "member")} named ${name}. Choose ${list(choices, "or")}.`,
    );
  });
  return [...new Set(chosen)];
}
