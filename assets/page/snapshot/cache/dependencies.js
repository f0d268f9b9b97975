// A walk reuses the lines of prose: see snapshot/cache/text_blocks.js. Whatever goes by more than an element's own markup and style says so here.

/** @typedef {{ ask: (subject: any) => unknown, element: unknown, value: unknown }} Check */

/** `count` rises with each thing that may not be reused. `checks` are the measurements that must be made again first. */
export const doubts = { count: 0, checks: /** @type {Check[] | null} */ (null) };

export const doubt = () => void doubts.count++;

/** For a fact that can change with neither a mutation nor a change of style. `ask` must give a primitive. @template S, T @param {(subject: S) => T} ask @param {S} element */
export function measured(ask, element) {
  const value = ask(element);
  doubts.checks?.push({ ask, element, value });
  return value;
}
