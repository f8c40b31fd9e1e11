import fc from "fast-check";
import { expect, test } from "vitest";
import { reach } from "./dominators.ts";
import { layers } from "./layers.ts";

const SIZE = 8;
const nodes = (maxLength: number) => fc.array(fc.nat(SIZE - 1), { maxLength });

test("a node is behind another exactly when removing that one cuts it off", () => {
  const property = fc.property(fc.array(nodes(3), { minLength: SIZE, maxLength: SIZE }), nodes(2), (edges, roots) => {
    const without = (gate: number) => {
      const seen = new Set(roots.filter((root) => root !== gate));
      for (const node of seen) for (const next of edges[node]!) if (next !== gate) seen.add(next);
      return seen;
    };
    const found = reach(edges, roots);
    const pairs = [...edges.keys()].flatMap((node) => [...edges.keys()].map((gate) => [node, gate] as const));
    expect(pairs.map(([node, gate]) => found.isBehind(node, gate))).toEqual(
      pairs.map(([node, gate]) => without(-1).has(node) && !without(gate).has(node)),
    );
    expect([...edges.keys()].map((node) => found.isReached(node))).toEqual(
      [...edges.keys()].map((node) => without(-1).has(node)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a chain may be longer than the stack is deep", () => {
  const chain = Array.from({ length: 50_000 }, (_, at) => (at < 49_999 ? [at + 1] : []));
  expect(reach(chain, [0]).isBehind(49_999, 1)).toBe(true);
});

test("layers hold every chosen node once, and none that reaches another of its layer", () => {
  const property = fc.property(
    fc.array(nodes(2), { minLength: SIZE, maxLength: SIZE }),
    nodes(SIZE),
    (edges, chosen) => {
      const found = layers(edges, new Set(chosen));
      const ascending = (list: number[]) => list.toSorted((a, b) => a - b);
      expect(ascending(found.flat())).toEqual(ascending([...new Set(chosen)]));
      for (const layer of found) {
        for (const node of layer)
          expect(layer.filter((other) => reach(edges, [node]).isReached(other))).toEqual([node]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
