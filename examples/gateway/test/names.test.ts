import assert from "node:assert/strict";
import { test } from "node:test";
import { areAlike } from "../src/names.js";

void test("a capital I is taken for a small l and for a small i, which are not taken for each other", () => {
  assert.deepEqual(
    [areAlike("ALI", "Ali"), areAlike("AIi", "Ali"), areAlike("IRIS", "iris"), areAlike("Neil", "Nell")],
    [true, true, true, false],
  );
});
