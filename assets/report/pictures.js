// Finds the picture that belongs to an entry, and says whose it is, or why there is none.
import { data } from "./elements.js";
import { countUntil, nameOf } from "./entries.js";
import { steps } from "./steps.js";
import { lasting, sentence } from "./words.js";
/** @import { Entry, Picture } from "./types.js" */

/** A step that follows within this time may leave no room for a picture. */
const QUICK_SECONDS = 0.1;

export const hasPictures = Object.keys(data.pictures).length > 0;
/** The steps that tell what the page was like, or that it may have changed. */
const telling = steps.filter((step) => step.acts || step.after);

/** @param {Entry} step */
export const titled = (step) => `${nameOf(step)}, ${step.what}`;

/** How a request or a console line is tied to its step. @param {Entry} entry */
export function tieOf(entry) {
  if (!entry.step) return "";
  if (entry.step.made?.includes(entry)) return ", which made this request";
  return entry.request ? ", during which this request began" : ", during which this line was logged";
}

/** @param {Entry} step @param {"before" | "after"} side */
function whyNone(step, side) {
  const number = step[side];
  if (!number && side === "before" && !(data.pages[0]?.at < step.at)) return "No page had been opened yet.";
  if (!hasPictures) {
    return "This session has no pictures. None are taken with record_steps off or of a remote browser, and the first release took none.";
  }
  if (!number && step.lane === "Person") return `No picture is taken of what the person does, as in ${nameOf(step)}.`;
  if (!number) return `No picture was taken ${side} ${titled(step)}.`;
  if (number < data.oldestPicture) return "The picture was dropped, as a panel keeps only its newest 64 MiB of them.";
  const place = telling.indexOf(step) + Number(side === "after");
  if (telling[place]?.at - telling[place - 1]?.end < QUICK_SECONDS)
    return `There is no picture ${side} ${nameOf(step)}, as quick steps get only a few a second.`;
  return `No picture could be taken ${side} ${nameOf(step)}, as happens when the page is loading, busy or behind a dialog.`;
}

/** @param {Entry} step @param {"before" | "after"} side @param {string} note @returns {Picture} */
function pictureAt(step, side, note) {
  const file = data.pictures[step[side] ?? 0];
  return file ? { file, step, note } : { note: whyNone(step, side) };
}

/** @param {Entry} entry @param {"before" | "after"} side @returns {Picture} */
export function pictureOf(entry, side) {
  const own = entry.step ?? entry;
  const earlier = telling[countUntil(telling, own.at - 1e-6) - 1];
  if (own.acts || own.before) {
    const isDated = side === "before" && earlier?.lane === "Person" && earlier.acts;
    const since = isDated ? ". The person may have changed the page since this was taken" : "";
    return pictureAt(own, side, `${sentence(side)} ${titled(own)}${tieOf(entry)}${since}`);
  }
  if (own.after) return pictureAt(own, "after", `At ${titled(own)}`);
  if (!earlier) return { note: whyNone(own, "before") };
  if (earlier.end > own.at + 0.01)
    return pictureAt(earlier, "before", `Before ${titled(earlier)}, which was under way`);
  const noun = { Steps: "step", Requests: "request", Console: "line" }[entry.kind];
  const age = lasting(Math.max(0, own.at - earlier.end) * 1000);
  return pictureAt(earlier, "after", `From ${titled(earlier)}, ${age} earlier, as this ${noun} has no picture`);
}
