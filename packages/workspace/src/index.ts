export { type Checkout, CheckoutError, type Revision } from "./checkout.ts";
export { Git, GitError } from "./git.ts";
export { globMatcher } from "./globs.ts";
export { History } from "./history.ts";
export { readTarball } from "./tarball.ts";
export { type FileChange, pathOf, SUBMODULE_MODE, type TreeEdit, type TreeEntry } from "./trees.ts";
export { type Commit, Workspace } from "./workspace.ts";
