// Describes the controls that an agent's script is about to click or submit, so that the core can stop a commitment.
// The probe sees the script do it, in probe/activations.js.
import { activated, submittedBy } from "./commitments.js";
import { everywhere } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { pause } from "../dom/timers.js";
import { ask, onProbe, takeActivated, tellProbe } from "../dom/probe_channel.js";

const LOOK_MILLIS = 20;
const MOST_LOOKS = 50;

// The probe asks the core through a dialog. Browsers cut a dialog's long message, so each control is sent by itself.
onProbe("activating", (event) => {
  const { key, submits } = JSON.parse(event.detail);
  const element = takeActivated();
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
    const frames = /** @type {HTMLIFrameElement[]} */ (everywhere("iframe", "frame"));
    return { frames: frames.filter((frame) => frame.contentDocument).map(idOf) };
  },
  async endScript() {
    // Waits for the script's short timers, since what they click belongs in this call's reply.
    for (let looks = 0; ask("endScript") && looks < MOST_LOOKS; looks++) await pause(LOOK_MILLIS);
  },
};
