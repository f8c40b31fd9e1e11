import { expect, test } from "vitest";
import { Redactor, restore } from "./redact.ts";
import { findSecrets, looksSecret } from "./secrets.ts";

const redactor = (env, check = {}, home = "/home/ada") =>
  new Redactor(findSecrets(env, [{ env: {}, ...check }]), [home]);

test("which names look secret", () => {
  const secret =
    "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY PGPASSWORD MYSQL_PWD OPENAI_API_KEY DB_PASS npm_config__authToken apiKey GH_PAT SENTRY_DSN";
  const plain =
    "PWD OLDPWD PATH SSH_AUTH_SOCK TOKENIZERS_PARALLELISM MAX_NEW_TOKENS GIT_AUTHOR_NAME KEYBOARD TOKEN_FILE GIT_CONFIG_KEY_0 BYPASS";
  expect(`${secret} ${plain}`.split(" ").filter(looksSecret).join(" ")).toBe(secret);
});

test("a secret is hidden as programs print it", () => {
  const value = 's3"cr et/+value';
  const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), btoa(value)];
  expect(redactor({ API_TOKEN: value }).text(`x${spellings.join(" ")}`)).toBe(
    `x${Array(4).fill("[hidden:API_TOKEN]").join(" ")}`,
  );
  const key = "-----BEGIN KEY-----\nMIIEvQIBADANBg\n-----END KEY-----";
  expect(redactor({ SIGNING_KEY: key }).text("1: MIIEvQIBADANBg")).toBe("1: [hidden:SIGNING_KEY]");
});

test("so are those that a check sets, spells out in a command, or has in a URL", () => {
  const check = {
    env: { DEPLOY_KEY: "from-the-table" },
    configure: "cmake -DLICENSE_KEY:STRING='in quotes' -DOTHER_TOKEN=$OTHER_TOKEN",
    launcher: "docker run -e DB_PASSWORD=inline-one image --api-key=flag-value",
  };
  const hide = redactor({ https_proxy: "http://me:pr0xy-pass@proxy:80" }, check);
  expect(hide.text("from-the-table, in quotes, inline-one, flag-value, pr0xy-pass, $OTHER_TOKEN")).toBe(
    "[hidden:DEPLOY_KEY], [hidden:LICENSE_KEY], [hidden:DB_PASSWORD], [hidden:api_key], [hidden:https_proxy_PASSWORD], $OTHER_TOKEN",
  );
});

test("a weak secret spoils neither other words nor the result's structure", () => {
  const hide = redactor({ DB_PASSWORD: "pass", USE_AUTH: "true" }, { env: { PIN_SECRET: "ab" } });
  const data = {
    status: "pass",
    message: "bypass: pass is true, ab, PIN_SECRET=ab",
    env: { DB_PASSWORD: "pass", PIN_SECRET: "ab" },
  };
  expect(hide.data(data)).toEqual({
    status: "pass",
    message: "bypass: [hidden:DB_PASSWORD] is true, ab, PIN_SECRET=[hidden:PIN_SECRET]",
    env: { DB_PASSWORD: "[hidden:DB_PASSWORD]", PIN_SECRET: "[hidden:PIN_SECRET]" },
  });
});

test.each([
  ["/home/ada", "/home/ada/x -I/home/ada/y /home/ada. /home/adam", "~/x -I$HOME/y $HOME. /home/adam"],
  ["/home/ada/", "in /home/ada/x", "in ~/x"],
  ["/root", "/root/x -I/root/y src/root/z /rooted A=/root", "~/x -I$HOME/y src/root/z /rooted A=$HOME"],
  ["/", "/usr/bin/cc", "/usr/bin/cc"],
])("with the home folder %s", (home, text, hidden) => {
  expect(redactor({}, {}, home).text(text)).toBe(hidden);
});

test("a commit keeps its id even where a variable such as CACHE_KEY holds it", () => {
  const id = "ab".repeat(20);
  expect(redactor({ CACHE_KEY: id }).data({ commit: id, message: id })).toEqual({
    commit: id,
    message: "[hidden:CACHE_KEY]",
  });
});

test("redacting again changes nothing", () => {
  const hide = redactor({ PASSWORD: "PASSWORD" });
  expect(hide.text(hide.text("a PASSWORD"))).toBe("a [hidden:PASSWORD]");
});

test("a command comes back with the values of whoever replays it", () => {
  const hidden = redactor({ API_TOKEN: "0123456789" }).reversibly("'/home/ada/run' 0123456789 ~ $HOME");
  expect(restore(hidden, { HOME: "/home/bob", API_TOKEN: "$&" })).toBe("'/home/bob/run' $& ~ $HOME");
});
