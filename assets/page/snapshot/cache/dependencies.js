// The cache in text_blocks.js assumes that a block's lines depend only on its own markup and style.
// Code in the walk that reads anything else must say so here, by `preventCaching` or `measured`.

/** @typedef {{ measure(subject: unknown): unknown, subject: unknown, value: unknown }} Check */

export const dependencies = {
  /** Rises with each call of `preventCaching`. */
  uncacheable: 0,
  /** The measurements of the current walk, or null if it uses no cache. @type {Check[] | null} */
  checks: null,
};

/** Keeps every block that is being walked out of the cache. */
export const preventCaching = () => void dependencies.uncacheable++;

/**
 * Measures something that can change with no mutation and no change of style, such as a size.
 * It is measured again before the block's lines are reused. `measure` must return a primitive.
 * @template S, T @param {(subject: S) => T} measure @param {S} subject
 */
export function measured(measure, subject) {
  const value = measure(subject);
  dependencies.checks?.push({ measure, subject, value });
  return value;
}
