// The document's local and session storage, and its databases.
import { databaseMethods } from "./indexed_db.js";
import { Refusal } from "../dom/refusal.js";

function using(kind, work) {
  try {
    return work(kind === "local" ? window.localStorage : window.sessionStorage);
  } catch (error) {
    throw new Refusal(error.name === "QuotaExceededError" ? "storage_full" : "no_storage");
  }
}

const namesIn = (area) => Array.from({ length: area.length }, (_, index) => area.key(index)).sort();

/** All of them, or none if the area is too small. */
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
  stored: ({ kind }) => using(kind, (area) => namesIn(area).map((name) => [name, area.getItem(name)])),
  store: ({ kind, items }) => using(kind, (area) => setAll(area, items)),
  unstore: ({ kind, name }) =>
    using(
      kind,
      (area) =>
        namesIn(area)
          .filter((one) => name === null || one === name)
          .map((one) => area.removeItem(one)).length,
    ),
};
