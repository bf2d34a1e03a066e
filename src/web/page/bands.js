// Cuts a table's columns into bands that each fit the screen, so that none is ever out of sight.

/** @import {Column} from "./columns.js" */

/**
 * In rem.
 * @param {Column} column
 * @param {string[]} texts Of its cells.
 */
export function widthOf(column, texts) {
  const longest = (/** @type {string[]} */ all) => Math.max(0, ...all.map((text) => text.length));
  const heading = 0.46 * longest(column.heading.split(" "));
  return Math.min(
    Math.max(heading, (column.isText ? 0.6 : 0.68) * longest(texts), column.isText ? 4.5 : 2.8) +
      1.2,
    13,
  );
}

/**
 * Related columns stay together where they fit in one band.
 * @param {Column[]} columns
 * @param {(column: Column) => number} width
 * @param {number} room
 * @returns {Column[][]} At least one band.
 */
export function cutIntoBands(columns, width, room) {
  const total = (/** @type {Column[]} */ some) => some.reduce((sum, one) => sum + width(one), 0);
  /** @type {Column[][]} */
  const bands = [[]];
  for (const column of columns) {
    const band = bands[bands.length - 1];
    const group = columns.filter((other) => other.group === column.group);
    const next = column.group && group[0] === column && total(group) <= room ? group : [column];
    if (band.length > 0 && total([...band, ...next]) > room) bands.push([column]);
    else band.push(column);
  }
  return bands;
}
