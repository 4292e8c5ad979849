import * as fc from "fast-check";
import { expect, test } from "vitest";
import { modeOf, read, show } from "./typed-value.ts";

const listOf = (kind) => modeOf({ kind: "List", of: { kind } });

test("a list is typed an item a line, or as JSON", () => {
  expect(read(" small \n\n2\n", listOf("String"))).toEqual(["small", "2"]);
  expect(read("small\n2\nnull", listOf("Json"))).toEqual(["small", 2, null]);
  expect(read('["a", "b"]', listOf("String"))).toEqual(["a", "b"]);
  expect(show(["a", "b"], listOf("String"))).toBe("a\nb");
  expect(() => read("1\ntwo", listOf("Number"))).toThrow("Write a number");
});

test.each([
  ["String", fc.string({ unit: fc.constantFrom(...'a1 \n"[]') })],
  ["Number", fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0)],
  ["Json", fc.json({ maxDepth: 2 }).map((text) => JSON.parse(text))],
])("any list of %s reads as it is shown", (kind, item) => {
  const mode = listOf(kind);
  const property = fc.property(fc.array(item, { minLength: 1, maxLength: 3 }), (list) => {
    expect(read(show(list, mode), mode)).toEqual(list);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
