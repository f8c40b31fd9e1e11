import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generateSchema, SCHEMA_FILE } from "../../tools/schema.ts";

test("the published schema is that of the types: `npm run schema` mends this", () => {
  expect(JSON.parse(readFileSync(SCHEMA_FILE, "utf8"))).toEqual(generateSchema());
});
