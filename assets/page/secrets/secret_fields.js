// What counts as a secret field, for the library and the probe alike.

const CODE_NAME = /passw|passcode|one-?time|\b(t?otp|2fa|mfa|pin)\b|(verification|security|sms|auth)\W?code/i;

// A "show password" button makes the field a text field; it stays secret.
export const oncePasswords = new WeakSet();

/** A field that is declared to hold a password. No reply has its value. */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === "password" || /-password\b/.test(element.autocomplete)) oncePasswords.add(element);
  return oncePasswords.has(element);
}

/** Also a plain field of that name, which a page may put in its place. Agents never read what the person types there. */
export const holdsPassword = (element) =>
  isSecret(element) ||
  ((element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) &&
    /^(text(area)?|search|email|url|tel|number)$/.test(element.type) &&
    /passw(or)?d/i.test(`${element.name} ${element.id}`));

/** Also a field for a one-time code. No file has what anyone types there. */
export const holdsCredential = (input) =>
  holdsPassword(input) ||
  CODE_NAME.test(`${input.getAttribute("autocomplete")} ${input.name} ${input.id}`.replaceAll("_", "-"));
