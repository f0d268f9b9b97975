// The private world's part in vetting an agent's script: it describes what the probe sees the script set off.
import { activated, submittedBy } from "./commitments.js";
import { everywhere } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { pause } from "../dom/timers.js";
import { ask, lastActivated, onProbe, tellProbe } from "../dom/probe_channel.js";

const LOOK_MILLIS = 20;
const MOST_LOOKS = 50;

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
    return {
      frames: everywhere("iframe", "frame")
        .filter((frame) => frame.contentDocument)
        .map(idOf),
    };
  },
  async endScript() {
    // What they click belongs in this call's reply.
    for (let looks = 0; ask("endScript") && looks < MOST_LOOKS; looks++) await pause(LOOK_MILLIS);
  },
};
