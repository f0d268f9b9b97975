// Tells the core what is typed into password and one-time-code fields, whoever types it, so that records can mask it.
// It goes by the console, whose lines keep their order with the page's requests. The core never shows these lines.
export function secretTypingListener(channel) {
  const tell = console.debug.bind(console);
  const { HTMLInputElement } = window;
  const SECRET_NAME = /passw|passcode|one-?time|\b(t?otp|2fa|mfa|pin)\b|(verification|security|sms|auth)\W?code/i;
  const LONGEST_SECRET = 1000;
  const secret = new WeakSet();

  // A code may be spread over boxes of one character each, of which only one says what they are for.
  function boxesOf(field) {
    for (let up = field.parentNode, hops = 0; field.maxLength === 1 && up && hops < 3; up = up.parentNode, hops++) {
      const boxes = up.querySelectorAll('input[maxlength="1"]');
      if (boxes.length >= 4) return boxes;
    }
    return [field];
  }

  return (event) => {
    const field = event.composedPath()[0];
    if (!(field instanceof HTMLInputElement)) return;
    const boxes = boxesOf(field);
    let text = "";
    for (const box of boxes) {
      const names = `${box.getAttribute("autocomplete")} ${box.name} ${box.id}`.replaceAll("_", "-");
      // A field stays secret after a "show password" button has changed its type.
      if (box.type === "password" || SECRET_NAME.test(names)) secret.add(field);
      text += box.value;
    }
    if (event.type === "input" && text && secret.has(field)) tell(`${channel}:typed:${text.slice(0, LONGEST_SECRET)}`);
  };
}
