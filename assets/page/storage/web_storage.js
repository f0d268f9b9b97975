// Reads and writes the document's local storage and session storage.
import { databaseMethods } from "./indexed_db.js";
import { Refusal } from "../dom/refusal.js";

/** @typedef {"local" | "session"} Kind */
/** @typedef {[name: string, value: string][]} Items */

/** @template T @param {Kind} kind @param {(area: Storage) => T} work */
function withStorage(kind, work) {
  try {
    return work(kind === "local" ? window.localStorage : window.sessionStorage);
  } catch (error) {
    throw new Refusal(
      /** @type {DOMException} */ (error).name === "QuotaExceededError" ? "storage_full" : "no_storage",
    );
  }
}

/** @param {Storage} area */
const namesIn = (area) =>
  Array.from({ length: area.length }, (_, index) => /** @type {string} */ (area.key(index))).sort();

/** Sets all of them, or none if the area is too small. @param {Storage} area @param {Items} items */
function setAll(area, items) {
  const before = new Map(items.map(([name]) => [name, area.getItem(name)]));
  try {
    for (const [name, value] of items) area.setItem(name, value);
  } catch (error) {
    for (const name of before.keys()) area.removeItem(name);
    for (const [name, value] of before) if (value !== null) area.setItem(name, value);
    throw error;
  }
}

export const storageMethods = {
  ...databaseMethods,
  /** @param {{ kind: Kind }} _ */
  stored: ({ kind }) => withStorage(kind, (area) => namesIn(area).map((name) => [name, area.getItem(name)])),
  /** @param {{ kind: Kind, items: Items }} _ */
  store: ({ kind, items }) => withStorage(kind, (area) => setAll(area, items)),
  /** Removes one item, or all if `name` is null. Returns how many. @param {{ kind: Kind, name: string | null }} _ */
  unstore: ({ kind, name }) =>
    withStorage(kind, (area) => {
      const names = namesIn(area).filter((one) => name === null || one === name);
      for (const one of names) area.removeItem(one);
      return names.length;
    }),
};
