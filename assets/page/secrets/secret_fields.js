// Decides which fields are secret, for the library and the probe alike. The words come from capture/secret_names.py.

const PASSWORD_NAME = new RegExp(SECRET_FIELD_NAMES.password, "i");
const CREDENTIAL_NAME = new RegExp(SECRET_FIELD_NAMES.credential, "i");
const NUMBER_LABEL = new RegExp(`${SECRET_FIELD_NAMES.number}|${SECRET_FIELD_NAMES.credential}`, "i");

/** A "show password" button turns a password field into a text field, which must stay secret. @type {WeakSet<Node>} */
export const oncePasswords = new WeakSet();

/** Whether the field is declared to hold a password. No reply has its value. @param {Node | null} element */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === "password" || /-password\b/.test(element.autocomplete)) oncePasswords.add(element);
  return oncePasswords.has(element);
}

/**
 * Whether it is secret, or is a plain field named like a password, which a page may put in a secret one's place.
 * Agents never read what the person types there.
 * @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function holdsPassword(element) {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  const isPlainField = /^(text(area)?|search|email|url|tel|number)$/.test(element.type);
  return isSecret(element) || (isPlainField && PASSWORD_NAME.test(`${element.name} ${element.id}`));
}

/** Whether it holds a password or a one-time code. No file has what anyone types there. @param {HTMLInputElement} input */
export function holdsCredential(input) {
  const names = `${input.getAttribute("autocomplete")} ${input.name} ${input.id}`;
  return holdsPassword(input) || CREDENTIAL_NAME.test(names.replaceAll("_", "-"));
}

/** Whether it holds digits that its name or label calls a card's number or a code. @param {HTMLInputElement} input */
function holdsPrivateNumber(input) {
  if (!/^(text|tel|number)$/.test(input.type) || !/^\d[\d\s.-]*$/.test(input.value)) return false;
  const names = ["autocomplete", "name", "id", "aria-label", "placeholder"].map((name) => input.getAttribute(name));
  const words = [...names, ...[...(input.labels ?? [])].map((label) => label.textContent)].join(" ");
  return NUMBER_LABEL.test(words.replace(/(?<=[a-z])(?=[A-Z])|[_-]/g, " "));
}

/**
 * A code may be spread over boxes of one character each, of which only one says what they are for.
 * @template {Element} T @param {T} field @returns {(T | HTMLInputElement)[]}
 */
export function boxesOf(field) {
  if (!(field instanceof HTMLInputElement) || field.maxLength !== 1) return [field];
  let ancestor = field.parentNode;
  for (let hops = 0; ancestor && hops < 3; hops++) {
    /** @type {NodeListOf<HTMLInputElement>} */
    const boxes = ancestor.querySelectorAll('input[maxlength="1"]');
    if (boxes.length >= 4) return [...boxes];
    ancestor = ancestor.parentNode;
  }
  return [field];
}

/** Whether no record or recorded picture may have its value. @param {HTMLInputElement | HTMLTextAreaElement} field */
export const isPrivate = (field) =>
  field instanceof HTMLInputElement
    ? boxesOf(field).some((box) => holdsCredential(box) || holdsPrivateNumber(box))
    : holdsPassword(field);
