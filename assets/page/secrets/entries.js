// Remembers who entered text into this document's fields, as that decides who may see it. Nothing here leaves the page.
import { boxesOf, holdsPassword } from "./secret_fields.js";

const MOST_PASSWORDS = 20;
// A shorter one would match all over ordinary text.
const SHORTEST_SOUGHT = 4;

/** @type {WeakSet<Element>} */
const agentsFields = new WeakSet();
/** The last password that the person typed into each field. @type {Map<Element, string>} */
const passwords = new Map();

/** An agent is about to write all of this field's text. @param {Element} field */
export function noteAgentsEntry(field) {
  for (const box of boxesOf(field)) agentsFields.add(box);
}

/** @param {Element} field */
export const isAgentsEntry = (field) => agentsFields.has(field);

/** @param {Element} field */
export function notePersonsEntry(field) {
  for (const box of boxesOf(field)) agentsFields.delete(box);
  if (!holdsPassword(field) || !field.value) return;
  passwords.set(field, field.value);
  if (passwords.size > MOST_PASSWORDS) passwords.delete([...passwords.keys()][0]);
}

/** Those that can be sought in other fields and in text. */
export const personsPasswords = () => [...passwords.values()].filter((one) => one.length >= SHORTEST_SOUGHT);

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
export const hasPersonsPassword = (field) =>
  [passwords.get(field), ...personsPasswords()].some((one) => one && field.value.includes(one));
