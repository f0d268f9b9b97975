// The document's IndexedDB databases, in the form of Playwright's storage state.
import { Speller, unspell } from "./structured_clone.js";
import { Refusal } from "../dom/refusal.js";
import { pause } from "../dom/timers.js";

const RECORDS_AT_ONCE = 200;
// Well below the time after which a page counts as stuck.
const LONGEST_MILLIS = 10_000;
const TRIAL = "horizon-trial";

const pathOf = ({ keyPath }) =>
  keyPath === null ? {} : typeof keyPath === "string" ? { keyPath } : { keyPathArray: [...keyPath] };
const givenPath = (part) => part.keyPathArray ?? part.keyPath ?? null;

function resultOf(request) {
  return new Promise((resolve, reject) => {
    // Firefox hides binary data, and some properties, from a private world that does not ask for the page's view.
    request.onsuccess = () => resolve((request.wrappedJSObject ?? request).result);
    request.onerror = () => reject(request.error);
  });
}

async function versions() {
  const listed = await indexedDB.databases().catch(() => Promise.reject(new Refusal("no_storage")));
  return new Map(Array.from(listed, ({ name, version }) => [name, version]));
}

/** Without `create`, a database that has gone meanwhile is not made anew. */
async function using({ name, version }, work, create) {
  const request = version ? indexedDB.open(name, version) : indexedDB.open(name);
  request.onupgradeneeded = () => (create ? create(request.transaction) : request.transaction.abort());
  await resultOf(request);
  try {
    return await work(request.result);
  } finally {
    request.result.close();
  }
}

function storesOf(connection, mode) {
  const names = [...connection.objectStoreNames];
  const transaction = names.length && connection.transaction(names, mode);
  return names.map((name) => transaction.objectStore(name));
}

function layoutOf(store) {
  const indexes = Array.from(store.indexNames, (name) => store.index(name));
  return {
    name: store.name,
    autoIncrement: store.autoIncrement,
    ...pathOf(store),
    indexes: indexes.map((index) => ({
      name: index.name,
      ...pathOf(index),
      multiEntry: index.multiEntry,
      unique: index.unique,
    })),
  };
}

async function recordsOf(store, speller, room) {
  const records = [];
  for (let range = null; ; ) {
    const [keys, values] = await Promise.all(
      [store.getAllKeys(range, RECORDS_AT_ONCE), store.getAll(range, RECORDS_AT_ONCE)].map(resultOf),
    );
    for (let at = 0; at < keys.length; at++) {
      records.push({
        ...(store.keyPath === null && speller.field("key", keys[at])),
        ...speller.field("value", values[at]),
      });
      if (speller.size > room) throw new Error("it is too large");
    }
    if (keys.length < RECORDS_AT_ONCE) return records;
    range = IDBKeyRange.lowerBound(keys[keys.length - 1], true);
  }
}

function read(name, room) {
  return using({ name }, async (connection) => {
    const [speller, stores] = [new Speller(), []];
    for (const store of storesOf(connection, "readonly"))
      stores.push({ ...layoutOf(store), records: await recordsOf(store, speller, room) });
    await speller.finish();
    return { database: { name, version: connection.version, stores }, size: Math.ceil(speller.size) };
  });
}

const faultAt = (place, error) => new Error(`${place}: ${error.message}`);

async function withValues(store, number) {
  const rows = [];
  for (const [at, record] of store.records.entries()) {
    const place = `stores.${number}.records.${at}`;
    try {
      const [key, value] = [
        record.key ?? (await unspell(record.keyEncoded)),
        "value" in record ? record.value : await unspell(record.valueEncoded),
      ];
      rows.push({ place, key, value });
    } catch (error) {
      throw faultAt(place, error);
    }
  }
  return { ...store, rows };
}

/** Has `change` fill the transaction, which takes all or nothing. Resolves once it is written. */
function allOrNothing(transaction, change) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
    try {
      change(reject);
    } catch (error) {
      reject(error);
      transaction.abort();
    }
  });
}

function addRows(store, rows, fail) {
  for (const { place, key, value } of rows) {
    try {
      store.add(value, key).onerror = ({ target }) => fail(faultAt(place, target.error));
    } catch (error) {
      throw faultAt(place, error);
    }
  }
}

async function create(database) {
  let built;
  function build(transaction) {
    built = allOrNothing(transaction, (fail) => {
      for (const wanted of database.stores) {
        const store = transaction.db.createObjectStore(wanted.name, {
          keyPath: givenPath(wanted),
          autoIncrement: wanted.autoIncrement,
        });
        for (const index of wanted.indexes)
          store.createIndex(index.name, givenPath(index), { unique: index.unique, multiEntry: index.multiEntry });
        addRows(store, wanted.rows, fail);
      }
    });
    built.catch(() => {});
  }
  // The opening only says that it was aborted, and the building says why.
  await using(database, () => {}, build).finally(() => built);
  return Boolean(built);
}

function outline({ version, stores }) {
  const part = (one) =>
    JSON.stringify([
      one.name,
      givenPath(one),
      one.autoIncrement,
      one.unique,
      one.multiEntry,
      one.indexes?.map(part).sort(),
    ]);
  return String([version, ...stores.map(part).sort()]);
}

/** A page that has the database open keeps its connection. False if it is laid out otherwise. */
function refill(database) {
  return using({ name: database.name }, async (connection) => {
    const stores = storesOf(connection, "readwrite");
    if (outline({ version: connection.version, stores: stores.map(layoutOf) }) !== outline(database)) return false;
    if (!stores.length) return true;
    await allOrNothing(stores[0].transaction, (fail) => {
      for (const store of stores) {
        store.clear();
        addRows(store, database.stores.find(({ name }) => name === store.name).rows, fail);
      }
    });
    return true;
  });
}

async function write(given) {
  const database = { ...given, stores: await Promise.all(given.stores.map(withValues)) };
  if ((!(await versions()).has(database.name) && (await create(database))) || (await refill(database)))
    return { written: true };
  // Its namesake will have to go, which it must not for a database that the browser then refuses.
  await create({ ...database, name: TRIAL });
  await resultOf(indexedDB.deleteDatabase(TRIAL));
  return { written: false };
}

function orProblem(work) {
  const late = pause(LONGEST_MILLIS).then(() => ({ problem: "it is too large, or a page keeps it busy" }));
  return Promise.race([work.catch((error) => ({ problem: error?.message ?? "the browser gave up on it" })), late]);
}

export const databaseMethods = {
  databases: async () => [...(await versions())].sort(),
  readDatabase: ({ name, room }) => orProblem(read(name, room)),
  writeDatabase: ({ database }) => orProblem(write(database)),
};
