// The document's local and session storage.
import { Refusal } from "./dom.js";

function using(kind, work) {
  try {
    return work(kind === "local" ? window.localStorage : window.sessionStorage);
  } catch (error) {
    throw new Refusal(error.name === "QuotaExceededError" ? "storage_full" : "no_storage");
  }
}

const namesIn = (area) => Array.from({ length: area.length }, (_, index) => area.key(index)).sort();

export const storageMethods = {
  stored: ({ kind }) => using(kind, (area) => namesIn(area).map((name) => [name.toWellFormed(), area.getItem(name).toWellFormed()])),
  store: ({ kind, items }) =>
    using(kind, (area) => {
      for (const [name, value] of items) area.setItem(name, value);
    }),
  unstore: ({ kind, name }) => using(kind, (area) => namesIn(area).filter((one) => name === null || one === name).map((one) => area.removeItem(one)).length),
};
