// The little parsers of the page, which need no browser.

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { FLAG, NAMES, NUMBER, RANGE } from "../../src/web/page/cell-text.js";
import { readEvents } from "../../src/web/page/events.js";

test("a cell's number is read only if it is plainly one", () => {
  const numbers = {
    " 0.5 ": 0.5,
    ".5": 0.5,
    "0,2": 0.2,
    "0,125": 0.125,
    "12,5 %": 0.125,
    "1500,125": 1500.125,
    "20 %": 0.2,
    "1e-3": 0.001,
    "-2": -2,
    " ": undefined,
  };
  for (const [text, value] of Object.entries(numbers)) assert.equal(NUMBER.parse(text), value);
  for (const text of ["1,500", "1,2,3", "0x10", "1e999", "Infinity", "1 2", "%"]) {
    assert.equal(NUMBER.parse(text), text);
  }
});

test("any list of names reads back as it was shown", () => {
  const names = ["plain", "a, b", '"', ' say "hi", ', "名前", "two words", ","];
  for (const first of names) {
    for (const second of names) {
      assert.deepEqual(NAMES.parse(NAMES.show([first, second])), [first, second]);
    }
  }
});

test("events are the same wherever the stream is cut", async () => {
  const bytes = Buffer.from(': beat\n\nevent: plan\r\ndata: ["é"]\r\n\r\nevent:bound\ndata:1\n\n');
  for (let cut = 1; cut < bytes.length; cut++) {
    const events = [];
    const body = Readable.toWeb(Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]));
    for await (const event of readEvents(body)) events.push(event);
    assert.deepEqual(events, [
      { name: "plan", data: ["é"] },
      { name: "bound", data: 1 },
    ]);
  }
});

test("a range or a flag is read only if it is plainly one", () => {
  for (const value of [3, { max: 8 }, { min: 2, max: 8 }, undefined]) {
    assert.deepEqual(RANGE.parse(RANGE.show(value)), value);
  }
  for (const text of ["2-8", " 2 .. 8 "]) assert.deepEqual(RANGE.parse(text), { min: 2, max: 8 });
  assert.equal(RANGE.parse("-8"), -8);
  for (const text of ["2-", "1-2-3", "1.5-3"]) assert.equal(RANGE.parse(text), text);
  assert.equal(RANGE.show({ mni: 2, max: 8 }), '{"mni":2,"max":8}');
  for (const value of [true, false, undefined, "perhaps"]) {
    assert.equal(FLAG.parse(FLAG.show(value)), value);
  }
});
