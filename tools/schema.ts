// Writes schema/result.schema.json from the model's types: `npm run schema`.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";

const pathOf = (relative: string): string => fileURLToPath(new URL(`../${relative}`, import.meta.url));

export const SCHEMA_FILE: string = pathOf("schema/result.schema.json");

export function generateSchema(): object {
  const generator = createGenerator({
    path: pathOf("packages/model/src/results/index.ts"),
    tsconfig: pathOf("tsconfig.base.json"),
    // Later releases add fields, and a reader that checks against this file must not break then.
    additionalProperties: true,
    skipTypeCheck: true,
  });
  const roots = ["Result", "ErrorResult"];
  const schemas = roots.map((root) => generator.createSchema(root));
  const definitions = schemas.flatMap((schema) => Object.entries(schema.definitions ?? {}));
  return {
    $schema: schemas[0]?.$schema,
    title: "What loadbearing prints with --json",
    description: "Later releases of schema 1 may add fields, commands, and values of enumerations.",
    anyOf: roots.map((root) => ({ $ref: `#/definitions/${root}` })),
    definitions: Object.fromEntries(definitions.sort(([a], [b]) => (a < b ? -1 : 1))),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(SCHEMA_FILE, `${JSON.stringify(generateSchema(), null, 2)}\n`);
}
