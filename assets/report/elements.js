// Reads the report's data, and makes elements. Pages and agents wrote much of that data, so it only ever becomes text nodes.
/** @import { Data } from "./types.js" */

/** The path of each icon. @type {Record<string, string>} */
const SIGNS = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  none: "M6 12h12",
  close: "M7 7l10 10M17 7L7 17",
  dot: "M12 12h.01",
  agent: "M9 6l6 6-6 6",
  person: "M12 4a4 4 0 1 0 .01 0M5 21a7 6 0 0 1 14 0",
  traffic: "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4",
  console: "M4 6l6 6-6 6M13 18h7",
  Play: "M8 5l11 7-11 7z",
  Pause: "M7 5h2v14H7zM15 5h2v14h-2z",
  previous: "M15 6l-6 6 6 6",
  next: "M9 6l6 6-6 6",
  waiting: "M12 6v6l4 2",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  enlarge: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  zoom: "M10.5 4a6.5 6.5 0 1 0 .01 0M20 20l-4.5-4.5M8 10.5h5M10.5 8v5",
};

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Data} */
export const data = JSON.parse(byId("data").textContent);

/** @param {string} tag @param {string} [className] @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} name */
export function signOf(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", SIGNS[name]);
  svg.append(path);
  return make("span", "sign", svg);
}

/** Gives a button its icon and its name. @param {string} id @param {string} sign @param {string} name @param {string} key */
export function label(id, sign, name, key) {
  Object.assign(byId(id), { ariaLabel: name, title: `${name} (${key})` }).replaceChildren(signOf(sign));
}
