// The private world's part in vetting an agent's script: it describes what the probe sees the script set off.
import { activated, submittedBy } from "./commit.js";
import { everywhere, idOf, pause } from "./dom.js";
import { ask, lastActivated, onProbe, tellProbe } from "./link.js";

// Browsers cut a dialog's message, so each control is told of by itself.
onProbe("activating", (event) => {
  const { key, submits } = JSON.parse(event.detail);
  const element = lastActivated.take();
  if (!element) return;
  for (const { name, control } of submits ? submittedBy(element) : activated(element, key)) {
    tellProbe("control", JSON.stringify({ name, control }));
  }
  event.preventDefault();
});

export const scriptMethods = {
  beginScript() {
    ask("beginScript");
    // A script reaches hidden frames too, but none of another origin.
    return { frames: everywhere("iframe", "frame").filter((frame) => frame.contentDocument).map(idOf) };
  },
  async endScript() {
    const millis = ask("endScript");
    if (millis > 0) await pause(millis);
  },
};
