import type { Check } from "@loadbearing/model";

const SECRET_WORD =
  /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|ACCESSKEY|PRIVATEKEY)S?\d*(?:_|$)|(?:^|_)(?:KEY|PASS|PAT|AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS|DSN|JWT|WEBHOOK)\d*(?:_|$)|_PWD$/;

/** These say where a secret is, or how many tokens a model takes. */
const NOT_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|TYPE|METHOD|NAME|USER|USERNAME|COUNT|LIMIT|SIZE|LENGTH)$|^GIT_CONFIG_KEY_|(?:^|_)(?:MAX|MIN|NUM|N)_(?:\w+_)?TOKENS$/;

const SWITCH = /^(?:true|false|yes|no|on|off|none|null|\d{1,3})?$/i;

/** `NAME=value`, `-DNAME=value` or `--name=value` in a command, unless the value comes from a variable or a program. */
const ASSIGNMENT = /(?<![\w-])(?:-D|--)?([A-Za-z_][\w-]*)(?::[A-Z]+)?=(?:'([^']*)'|"([^"$`]*)"|([^\s'"$`;&|()]+))/g;

const URL_PASSWORD = /\b[a-z][\w+.-]{0,20}:\/\/[^\s/:@]*:([^\s/@$]+)@/gi;

export type Commands = Pick<Check, "env" | "configure" | "build" | "test" | "launcher" | "testLauncher">;

export interface Secret {
  /** The variable that holds it. */
  name: string;
  value: string;
}

export function looksSecret(name: string): boolean {
  const upper = name.replaceAll(/(?<=[a-z])(?=[A-Z])|-/g, "_").toUpperCase();
  return SECRET_WORD.test(upper) && !NOT_SECRET.test(upper);
}

/** The secrets of our environment, and those that the checks set or spell out. */
export function findSecrets(environment: NodeJS.ProcessEnv, checks: readonly Commands[]): Secret[] {
  const variables = [environment, ...checks.map((check) => check.env)].flatMap((env) =>
    Object.entries(env).map(([name, value = ""]) => ({ name, value })),
  );
  const commands = checks.flatMap((check) =>
    [check.configure, check.build, check.test, check.launcher, check.testLauncher].flatMap((command) => command ?? []),
  );
  const assigned = [...commands, ...checks.flatMap((check) => Object.values(check.env))].flatMap((command) =>
    [...command.matchAll(ASSIGNMENT)].map(([, name = "", single, double, bare]) => ({
      name,
      value: single ?? double ?? bare ?? "",
    })),
  );
  const inUrls = [...variables, ...commands.map((value) => ({ name: "URL", value }))].flatMap(({ name, value }) =>
    [...value.matchAll(URL_PASSWORD)].map(([, password = ""]) => ({ name: `${name}_PASSWORD`, value: password })),
  );
  return [...[...variables, ...assigned].filter(({ name }) => looksSecret(name)), ...inUrls]
    .map(({ name, value }) => ({ name: name.replaceAll(/\W/g, "_"), value: value.trim() }))
    .filter(({ value }) => !SWITCH.test(value) && !value.includes("[hidden:"));
}
