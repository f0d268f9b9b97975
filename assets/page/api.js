// The entry point of the library: it passes each of the core's requests to the module that answers it.
// horizon/_page/script_api.py lists the methods with their types.
import { elementOf, idOf } from "./dom/element_ids.js";
import { DOCUMENT_ID, frameMethods, frames } from "./dom/frame.js";
import { sidesOf } from "./dom/boxes.js";
import { ask, markup, noteRoot } from "./dom/probe_channel.js";
import { Refusal } from "./dom/refusal.js";
import { takeCuts } from "./dom/text.js";
import { nextPaint } from "./dom/timers.js";
import { scriptMethods } from "./approvals/agent_scripts.js";
import { commitmentMethods } from "./approvals/commitments.js";
import { aimMethods } from "./input/aim.js";
import { fieldMethods } from "./input/fields.js";
import { checkableFor, readChecked } from "./input/checkables.js";
import { scrollMethods } from "./input/scroll.js";
import { typingMethods } from "./input/typing.js";
import { mark, unmark } from "./inspect/screenshot_marks.js";
import { candidates, describe } from "./locate/describe_target.js";
import { rowCells } from "./locate/rows_and_cards.js";
import { searchFrame } from "./locate/search.js";
import { aimAtSame, recognise, rememberControl, successor } from "./locate/stale_refs.js";
import { privateEntries, secretBoxes, secretsSighted, watchSecrets } from "./secrets/secrets_on_screen.js";
import { embeddedMethods } from "./snapshot/embedded_documents.js";
import { pageLines } from "./snapshot/lines.js";
import { walk } from "./snapshot/walk_reply.js";
import { leftField } from "./verify/blur_changes.js";
import { watchMethods } from "./verify/current_watch.js";
import { changes, mutationMethods } from "./verify/mutations.js";
import { listMethods } from "./widgets/option_lists.js";

/** @type {Record<string, (request: never, node?: ShadowRoot) => unknown>} */
export const methods = {
  ...frameMethods,
  ...mutationMethods,
  ...aimMethods,
  ...scrollMethods,
  ...fieldMethods,
  ...typingMethods,
  ...listMethods,
  ...watchMethods,
  ...commitmentMethods,
  ...scriptMethods,
  ...embeddedMethods,
  walk,
  nextPaint,
  leftField,
  mark,
  unmark,
  privateEntries,
  watchSecrets,
  secretsSighted,
  /** @param {Parameters<typeof searchFrame>[0]} search */
  find: (search) => ({ ...searchFrame(search), frames: frames(), version: changes.count }),
  describe,
  rowCells,
  candidates: (wanted) => ({ ...candidates(wanted), frames: frames() }),

  aim: aimAtSame,
  /** @param {{ element: Element, remember?: boolean }} request */
  readChecked({ element, remember }) {
    if (remember) rememberControl(element);
    return readChecked(element, remember);
  },
  /** @param {{ element: Element }} request */
  checkable: ({ element }) => idOf(checkableFor(element)),
  readSuccessor() {
    const control = successor();
    return control && readChecked(control);
  },

  /** Is there a probe to keep another workspace's text from being pasted? */
  vetsPastes: () => ask("cause") !== null,
  /** @param {{ hold: boolean }} request */
  holdRequests({ hold }) {
    ask(hold ? "holdRequests" : "releaseRequests");
    return { frames: frames() };
  },

  /** @param {{ secrets: string[] }} request */
  secretBoxes: ({ secrets }) => secretBoxes(secrets).map(sidesOf),
  /** A backend hands over a closed shadow root that it has found. */
  adoptRoot(_, root) {
    if (root) noteRoot(root);
  },
};

/**
 * If the page has rebuilt the element since the last walk, a new walk gives its id to the replacement.
 * @param {number} id
 */
function elementOrReplacement(id) {
  try {
    return elementOf(id);
  } catch {
    pageLines();
    return elementOf(id);
  }
}

/**
 * Requests and replies are JSON text, except that the method "element" returns the node itself.
 * The reply is empty if the method is one of rare_methods.js, and that has not been loaded.
 * @param {string} request A `method` with its arguments. It may name the `document` that it is meant for, the `id` of
 *   an element, and the role and name under which the agent has `seen` that.
 * @param {ShadowRoot} [node]
 */
export async function library(request, node) {
  const { method, document: expected, id, seen, ...given } = JSON.parse(request);
  try {
    if (expected && expected !== DOCUMENT_ID) throw new Refusal("other_document");
    if (method !== "element" && !Object.hasOwn(methods, method)) return "";
    // A sweep needs no listeners, and hearing of them would slow the grid that it scrolls: see probe/nodes.js.
    if (method !== "sweepRows") ask("nodes");
    const lookUp = seen || method === "walk" ? elementOrReplacement : elementOf;
    const element = id ? lookUp(id) : undefined;
    if (method === "element") return element;
    if (seen) await recognise(/** @type {Element} */ (element), seen);
    const value = await methods[method](/** @type {never} */ ({ element, ...given }), node);
    return JSON.stringify({ document: DOCUMENT_ID, value, markup: markup.count, cuts: takeCuts() });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return JSON.stringify({ document: DOCUMENT_ID, refusal: error.message, details: error.details, cuts: takeCuts() });
  }
}
