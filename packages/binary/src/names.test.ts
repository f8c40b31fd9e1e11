import { expect, test } from "vitest";
import { sh } from "../../../test/support/tools.ts";
import { literalWord, parseName, splitList } from "./names.ts";

test.each([
  ["counter", "counter", undefined, undefined],
  ["void ns::Box<int>::put<(kind)3>(char const*) const", "ns::Box::put", "char const*", "ns::Box<int>::put (kind)3"],
  ["V<V<int> >::size[abi:cxx11]() const &", "V::size", "", "V V<int>"],
  ["vtable for Box<long>", "Box", undefined, "Box long"],
  ["(anonymous namespace)::f(void (*)(int)) [clone .cold]", "(anonymous namespace)::f", "void (*)(int)", undefined],
  ["Box<int>::operator()(int)", "Box::operator()", "int", "Box int"],
  ["Out& operator<< <char>(Out&, char)", "operator<<", "Out&, char", "operator<< char"],
  ["A::operator->()", "A::operator->", "", undefined],
  ["A::operator bool() const", "A::operator bool", "", undefined],
  ["enable_if<((1)>(0)), int>::type f<1>()", "f", "", "f 1"],
  ["f<2>()::calls", "f()::calls", undefined, "f 2"],
])("%s", (name, bare, parameters, instance) => {
  const parts = parseName(name);
  expect([parts.bare, parts.parameters, parts.instance && Object.values(parts.instance).join(" ")]).toEqual([
    bare,
    parameters,
    instance,
  ]);
});

test("a list is cut only at its own commas", () => {
  expect(splitList("map<int, char>, void (*)(int, int), 3")).toEqual(["map<int, char>", "void (*)(int, int)", "3"]);
});

test("a word that is said to be literal is in the mangled name, for all of libstdc++", () => {
  const nm = (flags: string) =>
    sh(".", `nm -p -j ${flags} "$(c++ -print-file-name=libstdc++.a)" 2>/dev/null`).split("\n");
  const mangled = nm("");
  const words = nm("-C").flatMap((name, at) =>
    (name.match(/\w+/g) ?? []).flatMap((word) => [word, word.slice(1)].map((text) => ({ text, name: mangled[at]! }))),
  );
  const absent = new Set(words.filter(({ text, name }) => !name.includes(text)).map(({ text }) => text));
  expect(words.length).toBeGreaterThan(10_000);
  expect([...absent].filter((text) => literalWord(text) !== undefined)).toEqual([]);
});
