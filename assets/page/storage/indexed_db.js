// Reads and writes the document's IndexedDB databases, in the form of Playwright's storage state.
import { Encoder, decode } from "./structured_clone.js";
import { Refusal } from "../dom/refusal.js";
import { pause } from "../dom/timers.js";
/** @import { Encoded } from "./structured_clone.js" */

/** @typedef {{ keyPath?: string, keyPathArray?: string[] }} SavedKeyPath */
/** @typedef {SavedKeyPath & { name: string, multiEntry: boolean, unique: boolean }} Index */
/** @typedef {SavedKeyPath & { name: string, autoIncrement: boolean, indexes: Index[] }} Layout */
/** @typedef {{ key?: IDBValidKey, keyEncoded?: Encoded, value?: unknown, valueEncoded?: Encoded }} SavedRecord */
/** @typedef {Layout & { records: SavedRecord[] }} SavedStore */
/** @typedef {{ place: string, key?: IDBValidKey, value: unknown }} Row A decoded record. `place` is its path in the file. */
/** @typedef {Layout & { rows: Row[] }} DecodedStore */
/** @template Store @typedef {{ name: string, version: number, stores: Store[] }} Database */

const RECORDS_AT_ONCE = 200;
// Well below the time after which a page counts as stuck.
const LONGEST_MILLIS = 10_000;
const TRIAL_NAME = "horizon-trial";

/** @param {IDBObjectStore | IDBIndex} part @returns {SavedKeyPath} */
function savedKeyPath({ keyPath }) {
  if (keyPath === null) return {};
  return typeof keyPath === "string" ? { keyPath } : { keyPathArray: [...keyPath] };
}

/** @param {SavedKeyPath} part */
const keyPathOf = (part) => part.keyPathArray ?? part.keyPath ?? null;

/** @template T @param {IDBRequest<T> & { wrappedJSObject?: IDBRequest<T> }} request @returns {Promise<T>} */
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

/**
 * Opens a database for the work. Without `create`, one that has been deleted meanwhile is not made anew.
 * @template T
 * @param {{ name: string, version?: number }} database @param {(connection: IDBDatabase) => T} work
 * @param {(transaction: IDBTransaction) => void} [create]
 */
async function withDatabase({ name, version }, work, create) {
  const request = version ? indexedDB.open(name, version) : indexedDB.open(name);
  request.onupgradeneeded = () => {
    const transaction = /** @type {IDBTransaction} */ (request.transaction);
    if (create) create(transaction);
    else transaction.abort();
  };
  await resultOf(request);
  try {
    return await work(request.result);
  } finally {
    request.result.close();
  }
}

/** @param {IDBDatabase} connection @param {IDBTransactionMode} mode */
function storesOf(connection, mode) {
  const names = [...connection.objectStoreNames];
  if (!names.length) return [];
  const transaction = connection.transaction(names, mode);
  return names.map((name) => transaction.objectStore(name));
}

/** @param {IDBObjectStore} store @returns {Layout} */
function layoutOf(store) {
  const indexes = Array.from(store.indexNames, (name) => store.index(name));
  return {
    name: store.name,
    autoIncrement: store.autoIncrement,
    ...savedKeyPath(store),
    indexes: indexes.map((index) => ({
      name: index.name,
      ...savedKeyPath(index),
      multiEntry: index.multiEntry,
      unique: index.unique,
    })),
  };
}

/** @param {IDBObjectStore} store @param {Encoder} encoder @param {number} room The most characters. */
async function recordsOf(store, encoder, room) {
  const records = [];
  /** @type {IDBKeyRange | null} */
  let range = null;
  for (;;) {
    /** @type {IDBRequest[]} */
    const requests = [store.getAllKeys(range, RECORDS_AT_ONCE), store.getAll(range, RECORDS_AT_ONCE)];
    const [keys, values] = await Promise.all(requests.map(resultOf));
    for (let at = 0; at < keys.length; at++) {
      records.push({
        ...(store.keyPath === null && encoder.field("key", keys[at])),
        ...encoder.field("value", values[at]),
      });
      if (encoder.size > room) throw new Error("it is too large");
    }
    if (keys.length < RECORDS_AT_ONCE) return records;
    range = IDBKeyRange.lowerBound(keys[keys.length - 1], true);
  }
}

/** @param {string} name @param {number} room */
function read(name, room) {
  return withDatabase({ name }, async (connection) => {
    const encoder = new Encoder();
    const stores = [];
    for (const store of storesOf(connection, "readonly")) {
      stores.push({ ...layoutOf(store), records: await recordsOf(store, encoder, room) });
    }
    await encoder.finish();
    return { database: { name, version: connection.version, stores }, size: Math.ceil(encoder.size) };
  });
}

/** @param {string} place @param {Error} error */
const errorAt = (place, error) => new Error(`${place}: ${error.message}`);

/** @param {SavedStore} store @param {number} number @returns {Promise<DecodedStore>} */
async function withRows(store, number) {
  const rows = [];
  for (const [at, record] of store.records.entries()) {
    const place = `stores.${number}.records.${at}`;
    try {
      const key = record.key ?? (await decode(record.keyEncoded));
      const value = "value" in record ? record.value : await decode(record.valueEncoded);
      rows.push({ place, key, value });
    } catch (error) {
      throw errorAt(place, /** @type {Error} */ (error));
    }
  }
  return { ...store, rows };
}

/**
 * Has `change` fill the transaction, which takes all or nothing. Resolves once it is written.
 * @param {IDBTransaction} transaction @param {(fail: (error: Error) => void) => void} change
 */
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

/** @param {IDBObjectStore} store @param {Row[]} rows @param {(error: Error) => void} fail */
function addRows(store, rows, fail) {
  for (const { place, key, value } of rows) {
    try {
      const request = store.add(value, key);
      request.onerror = () => fail(errorAt(place, /** @type {DOMException} */ (request.error)));
    } catch (error) {
      throw errorAt(place, /** @type {Error} */ (error));
    }
  }
}

/** Returns false if the database exists already. @param {Database<DecodedStore>} database */
async function create(database) {
  /** @type {Promise<unknown> | undefined} */
  let built;
  /** @param {IDBTransaction} transaction */
  function build(transaction) {
    built = allOrNothing(transaction, (fail) => {
      for (const wanted of database.stores) {
        const store = transaction.db.createObjectStore(wanted.name, {
          keyPath: keyPathOf(wanted),
          autoIncrement: wanted.autoIncrement,
        });
        for (const index of wanted.indexes) {
          const { name, unique, multiEntry } = index;
          store.createIndex(name, /** @type {string | string[]} */ (keyPathOf(index)), { unique, multiEntry });
        }
        addRows(store, wanted.rows, fail);
      }
    });
    built.catch(() => {});
  }
  // If it fails, the request to open only says that it was aborted. The error of `built` says why.
  await withDatabase(database, () => {}, build).finally(() => built);
  return Boolean(built);
}

/**
 * A text that is equal for databases with the same version, stores and indexes.
 * @param {{ version: number, stores: Layout[] }} database
 */
function schemaOf({ version, stores }) {
  /** @param {Partial<Layout & Index>} one @returns {string} */
  const part = (one) =>
    JSON.stringify([
      one.name,
      keyPathOf(one),
      one.autoIncrement,
      one.unique,
      one.multiEntry,
      one.indexes?.map(part).sort(),
    ]);
  return String([version, ...stores.map(part).sort()]);
}

/**
 * Replaces the records in place, so a page that has the database open keeps its connection. False if its schema differs.
 * @param {Database<DecodedStore>} database
 */
function refill(database) {
  return withDatabase({ name: database.name }, async (connection) => {
    const stores = storesOf(connection, "readwrite");
    if (schemaOf({ version: connection.version, stores: stores.map(layoutOf) }) !== schemaOf(database)) return false;
    if (!stores.length) return true;
    await allOrNothing(stores[0].transaction, (fail) => {
      for (const store of stores) {
        store.clear();
        const wanted = /** @type {DecodedStore} */ (database.stores.find(({ name }) => name === store.name));
        addRows(store, wanted.rows, fail);
      }
    });
    return true;
  });
}

/** `written` is false if a database of that name must be deleted first. @param {Database<SavedStore>} given */
async function write(given) {
  const database = { ...given, stores: await Promise.all(given.stores.map(withRows)) };
  const exists = (await versions()).has(database.name);
  if (!exists && (await create(database))) return { written: true };
  if (await refill(database)) return { written: true };
  // Try it under another name first, so that the old database is not deleted for one that the browser then refuses.
  await create({ ...database, name: TRIAL_NAME });
  await resultOf(indexedDB.deleteDatabase(TRIAL_NAME));
  return { written: false };
}

/** @param {Promise<object>} work */
function orProblem(work) {
  const late = pause(LONGEST_MILLIS).then(() => ({ problem: "it is too large, or a page keeps it busy" }));
  return Promise.race([work.catch((error) => ({ problem: error?.message ?? "the browser gave up on it" })), late]);
}

export const databaseMethods = {
  databases: async () => [...(await versions())].sort(),
  /** @param {{ name: string, room: number }} _ */
  readDatabase: ({ name, room }) => orProblem(read(name, room)),
  /** @param {{ database: Database<SavedStore> }} _ */
  writeDatabase: ({ database }) => orProblem(write(database)),
};
