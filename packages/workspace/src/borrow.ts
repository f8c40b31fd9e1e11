import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** What a repository of ours takes from the user's, without writing there. */
export interface Loan {
  objectFormat: string;
  objectStores: string[];
  /** The user's tags, as the text of a `packed-refs` file. */
  tags: string;
  /** The boundary of a shallow clone, as the text of its `shallow` file. */
  shallow: string;
}

export async function borrow(gitDir: string, loan: Loan): Promise<void> {
  const shallow = join(gitDir, "shallow");
  await mkdir(join(gitDir, "objects", "info"), { recursive: true });
  await Promise.all([
    writeFile(join(gitDir, "objects", "info", "alternates"), loan.objectStores.map((store) => `${store}\n`).join("")),
    writeFile(join(gitDir, "packed-refs"), loan.tags),
    loan.shallow === "" ? rm(shallow, { force: true }) : writeFile(shallow, loan.shallow),
  ]);
}

export function initArguments(loan: Pick<Loan, "objectFormat">): string[] {
  return ["init", "--quiet", "--initial-branch=main", `--object-format=${loan.objectFormat}`];
}
