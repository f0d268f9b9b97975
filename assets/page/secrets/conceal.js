// Conceals a field that was filled with a configured secret, until it is emptied.
// The field is drawn as dots, and a snapshot shows the secret's reference in place of its value.

/** The reference to show for each concealed field. @type {WeakMap<Element, string>} */
export const concealed = new WeakMap();

const MASKING = "-webkit-text-security";

/** @param {HTMLElement & { value?: string, type?: string }} field @param {string} shown */
export function conceal(field, shown) {
  if (!concealed.has(field)) {
    const onInput = () => {
      if ((field.value ?? field.textContent) !== "") return;
      field.removeEventListener("input", onInput);
      concealed.delete(field);
      field.style.removeProperty(MASKING);
    };
    field.addEventListener("input", onInput);
  }
  concealed.set(field, shown);
  if (field.type !== "password") field.style.setProperty(MASKING, "disc", "important");
}
