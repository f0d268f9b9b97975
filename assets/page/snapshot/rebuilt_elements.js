// Pages rebuild parts of themselves with the same content. Where it is certain which new element stands in the place of
// an old one, it takes over the old one's id, so that the ref goes on working and the diff stays empty.
import { attr, attributeNamesOf, isConnected } from "../dom/dom.js";
import { giveId } from "../dom/element_ids.js";

const RECORDS = new Set(["row", "listitem", "article", "treeitem", "option"]);
const MOST_NEIGHBOURS = 6;
const LARGEST_RECORD = 60;

let lastLines = [];

const wordsOf = (line) => `${line.depth} ${line.role} ${line.name}${line.id ? "" : JSON.stringify(line.details)}`;

/** Two rows may look the same and stand for different records. */
const dataOf = ({ element }) =>
  attributeNamesOf(element)
    .filter(
      (name) => name === "href" || name === "value" || name === "name" || /^data-(?:.*-)?(?:id|key|value)$/.test(name),
    )
    .map((name) => attr(element, name));

/** The running text next to a run, up to the next control or the end of what holds them. */
function neighbours(lines, from, step, depth) {
  const found = [];
  for (let at = from; lines[at] && lines[at].depth >= depth && found.length < MOST_NEIGHBOURS; at += step) {
    found.push(wordsOf(lines[at]));
    if (lines[at].id || step > 0) break;
  }
  return found;
}

function recordAt(lines, start) {
  const record = [lines[start]];
  for (let at = start + 1; lines[at]?.depth > lines[start].depth && record.length < LARGEST_RECORD; at++)
    record.push(lines[at]);
  return [record.map(wordsOf), dataOf(lines[start])];
}

/** The runs of lines for which `isLoose` holds, by all that says where each stands. Null marks a place that is not unique. */
function runsByPlace(lines, isLoose) {
  const runs = new Map();
  const above = [];
  let [anchor, heading, end] = [0, null, 0];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    while (above.length && lines[above.at(-1)].depth >= line.depth) above.pop();
    if (heading?.depth > line.depth) heading = null;
    if (line.id && isLoose(line) && at >= end) {
      end = at + 1;
      const continues = (next) => next.depth > line.depth || (next.depth === line.depth && !RECORDS.has(line.role));
      while (lines[end]?.id && isLoose(lines[end]) && continues(lines[end])) end++;
      const run = lines.slice(at, end);
      const around = [neighbours(lines, at - 1, -1, line.depth), neighbours(lines, end, 1, line.depth)];
      const holders = above.map((index) =>
        RECORDS.has(lines[index].role) ? recordAt(lines, index) : wordsOf(lines[index]),
      );
      const place = JSON.stringify([
        anchor,
        heading?.name,
        holders,
        around,
        run.map(wordsOf),
        run.map(dataOf),
        RECORDS.has(line.role) && recordAt(lines, at),
      ]);
      const hasDouble = around.flat().some((words) => run.some((one) => wordsOf(one) === words));
      runs.set(place, runs.has(place) || hasDouble ? null : run);
    }
    if (line.id && !isLoose(line)) anchor = line.id;
    if (line.role === "heading") heading = line;
    above.push(at);
  }
  return runs;
}

export function keepTwinsRefs(lines) {
  const before = lastLines;
  lastLines = lines;
  if (!before.some((line) => line.id && !isConnected(line.element))) return;
  const [had, has] = [before, lines].map((some) => new Set(some.map((line) => line.id)));
  const old = runsByPlace(before, (line) => !has.has(line.id));
  for (const [place, run] of runsByPlace(lines, (line) => !had.has(line.id))) {
    const twins = old.get(place);
    if (!run || !twins || twins.some((twin) => isConnected(twin.element) || twin.role === "iframe")) continue;
    run.forEach((line, index) => {
      line.id = twins[index].id;
      giveId(line.element, line.id);
    });
  }
}
