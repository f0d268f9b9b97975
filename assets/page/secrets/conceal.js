// Fields that hold a secret: they are drawn as dots, and read as the secret's reference, until they are emptied.

export const concealed = new WeakMap();

const MASKING = "-webkit-text-security";

export function conceal(field, shown) {
  if (!concealed.has(field)) {
    const stopper = new AbortController();
    const onInput = () => {
      if ((field.value ?? field.textContent) !== "") return;
      stopper.abort();
      concealed.delete(field);
      field.style.removeProperty(MASKING);
    };
    field.addEventListener("input", onInput, { signal: stopper.signal });
  }
  concealed.set(field, shown);
  if (field.type !== "password") field.style.setProperty(MASKING, "disc", "important");
}
