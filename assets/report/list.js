// The list of entries and its filters. Rows are made a block at a time, as they come near the view.
import { byId, data, make, signOf } from "./elements.js";
import { began, clock, entries, failedRequestsOf, isProblem, linkTo, total } from "./entries.js";
import { joined, sentence } from "./words.js";
/** @import { Entry } from "./types.js" */

const BLOCK_ROWS = 100;
const USUAL_ROW_PIXELS = 30;
const LEVELS = ["error", "warning", "info", "debug"];
/** @type {Record<string, (entry: Entry) => boolean>} */
const KINDS = {
  All: () => true,
  Steps: ({ kind }) => kind === "Steps",
  Requests: ({ kind }) => kind === "Requests",
  Console: ({ kind }) => kind === "Console",
  Problems: isProblem,
};

const list = byId("list");
const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const hasManyAgents = new Set(data.steps.filter(({ actor }) => actor === "agent").map(({ name }) => name)).size > 1;
const wanted = { kind: "All", level: "All", words: /** @type {string[]} */ ([]) };
/** @type {Map<Entry, string>} */
const texts = new Map();
/** The rows that have been made. @type {Map<Entry, HTMLElement>} */
const rows = new Map();
let listed = entries;
let isListed = new Set(listed);
/** @type {Entry | undefined} */
let marked;

/** What a row's filter reads, though the row does not show it. @param {Entry} entry */
const hiddenLinesOf = (entry) => [
  ...(entry.diff?.split("\n") ?? []),
  ...(entry.notes ?? []),
  ...(entry.made ?? []).map(({ what, verdict }) => `${what}: ${verdict}`),
];

/** @param {Entry} entry */
function matches(entry) {
  if (!wanted.words.length) return true;
  if (!texts.has(entry)) {
    // A duration would match a search for a status.
    const facts = entry.more.replace(/[\d.]+\u00a0m?s/, "");
    const parts = [entry.what, facts, entry.verdict, entry.cause, entry.request?.url.split("/")[2].split(":")[0]];
    texts.set(entry, joined(...parts, ...hiddenLinesOf(entry)).toLowerCase());
  }
  return wanted.words.every((word) => texts.get(entry)?.includes(word));
}

/** @param {Entry} entry */
function rowOf(entry) {
  const actor = (entry.lane === "Person" || hasManyAgents) && entry.actor;
  const numberedActions = entry.more.split("\n").filter((line) => /^\d+\. /.test(line));
  const failures = failedRequestsOf(entry).map(({ what, verdict }) => `${what}: ${verdict}`);
  const unseen = wanted.words.filter(
    (word) =>
      !joined(entry.what, entry.cause, ...failures)
        .toLowerCase()
        .includes(word),
  );
  const found = unseen.length ? hiddenLinesOf(entry).find((line) => line.toLowerCase().includes(unseen[0])) : "";
  const row = make(
    "a",
    entry.tone,
    make("time", "", clock(entry.at - began)),
    signOf(entry.sign),
    make("span", "what", entry.what),
    make("span", "verdict", ...(entry.count > 1 ? [make("b", "count", `×${entry.count}`)] : []), entry.verdict),
    make("span", "more", joined(actor, ...numberedActions, !entry.isEcho && entry.cause)),
    ...failures.slice(0, 1).map((words) => make("span", "more failure", words)),
    ...(found ? [make("span", "more found", found)] : []),
  );
  Object.assign(row, { href: linkTo(entry), tabIndex: -1 });
  if (entry.kind === "Steps") row.style.setProperty("--number", `"${entry.number}"`);
  rows.set(entry, row);
  const isInRun = (entry.step ?? entry).isInRun;
  return make(
    "li",
    `${entry.kind === "Steps" ? "step" : `minor ${entry.kind.toLowerCase()}`}${isInRun ? " in-run" : ""}`,
    row,
  );
}

/** @param {number} index */
function fill(index) {
  const block = /** @type {HTMLElement | undefined} */ (list.children[index]);
  if (!block || block.firstChild) return;
  block.append(...listed.slice(index * BLOCK_ROWS, (index + 1) * BLOCK_ROWS).map(rowOf));
  block.style.height = "";
}

const nearing = new IntersectionObserver(
  (blocks) => {
    for (const { target, isIntersecting } of blocks) if (isIntersecting) fill([...list.children].indexOf(target));
  },
  { root: list, rootMargin: "1000px" },
);

/** Scrolls the list alone, so that the row lies in the part of it that the window shows. @param {HTMLElement} row */
function reveal(row) {
  const [box, { top, bottom, height }] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
  const from = Math.max(box.top, Math.min(0, box.bottom - height));
  const to = Math.min(box.bottom, Math.max(innerHeight, from + height));
  if (from <= top && bottom <= to) return;
  // With no room after them, the last rows could not rise out of the part that lies below the window.
  list.style.setProperty("--room", `${box.bottom - to}px`);
  list.scrollTop += top - from - Math.max(0, (to - from - height) / 2);
}

/** Marks the entry's row, and brings it into view. The list is one stop for the Tab key. @param {Entry} [entry] */
export function markRow(entry = marked) {
  marked = entry;
  const hadFocus = list.contains(document.activeElement);
  for (const row of list.querySelectorAll("[tabindex='0']")) Object.assign(row, { ariaCurrent: null, tabIndex: -1 });
  const index = entry ? listed.indexOf(entry) : -1;
  const block = Math.floor(Math.max(0, index) / BLOCK_ROWS);
  for (const near of [block - 1, block, block + 1]) fill(near);
  const row = rows.get(listed[Math.max(0, index)]);
  if (row) Object.assign(row, { ariaCurrent: index < 0 ? null : "true", tabIndex: 0 });
  if (!row || index < 0) return;
  if (hadFocus) row.focus({ preventScroll: true });
  reveal(row);
}

/** @param {string} id @param {string} chosen @param {[name: string, count?: number][]} choices */
function showChoices(id, chosen, choices) {
  choices.forEach(([name, count], index) => {
    const button = /** @type {HTMLButtonElement} */ (byId(id).children[index] ?? byId(id).appendChild(make("button")));
    Object.assign(button, { value: name, ariaPressed: `${name === chosen}` });
    button.replaceChildren(
      sentence(name),
      ...(count === undefined ? [] : [" ", make("small", "", count.toLocaleString())]),
    );
  });
}

function filter() {
  wanted.words = searchField.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = entries.filter(matches);
  const isConsole = wanted.kind === "Console";
  listed = found.filter(
    (entry) => KINDS[wanted.kind](entry) && (!isConsole || ["All", entry.level].includes(wanted.level)),
  );
  isListed = new Set(listed);
  /** A console's count is of lines, and the others are of rows. @param {string} kind */
  const countOf = (kind) => (kind === "Console" ? total(found.filter(KINDS[kind])) : found.filter(KINDS[kind]).length);
  const kinds = Object.keys(KINDS).filter((kind) => kind === "All" || entries.some(KINDS[kind]));
  showChoices(
    "kinds",
    wanted.kind,
    kinds.map((kind) => [kind, kind === "All" ? undefined : countOf(kind)]),
  );
  const levels = LEVELS.filter((level) => entries.some((entry) => entry.level === level));
  showChoices("levels", wanted.level, [
    ["All"],
    ...levels.map(
      (level) => /** @type {[string, number]} */ ([level, total(found.filter((entry) => entry.level === level))]),
    ),
  ]);
  byId("levels").hidden = !isConsole;
  byId("nothing").hidden = listed.length > 0;
  nearing.disconnect();
  rows.clear();
  list.replaceChildren();
  for (let first = 0; first < listed.length; first += BLOCK_ROWS) {
    const block = list.appendChild(make("ol"));
    block.style.height = `${Math.min(BLOCK_ROWS, listed.length - first) * USUAL_ROW_PIXELS}px`;
    nearing.observe(block);
  }
  list.scrollTop = 0;
  markRow();
}

/** Drops the filters if they leave this entry out. @param {Entry} entry */
export function makeListed(entry) {
  if (isListed.has(entry)) return;
  Object.assign(wanted, { kind: "All", level: "All" });
  searchField.value = "";
  filter();
}

/**
 * The next step that the list shows, or the next row of a list that is not of all or of steps.
 * @param {Entry | undefined} entry With none, it is the first. @param {number} by 1 or -1.
 * @param {boolean} anyRow
 */
export function neighbour(entry, by, anyRow = wanted.kind !== "All" || !listed.some(KINDS.Steps)) {
  for (let index = (entry ? entries.indexOf(entry) : -1) + by; entries[index]; index += by) {
    if (isListed.has(entries[index]) && (anyRow || entries[index].kind === "Steps")) return entries[index];
  }
}

export function drawList() {
  for (const [id, name] of Object.entries({ kinds: "kind", levels: "level" })) {
    byId(id).addEventListener("click", ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      if (button) Object.assign(wanted, { [name]: button.value });
      filter();
    });
  }
  searchField.addEventListener("input", filter);
  filter();
}
