// Documents in an <embed>, an <object> or an <iframe>, which the browser draws with a viewer of its own, if at all.
import { tagOf } from "../dom/dom.js";
import { clip } from "../dom/text.js";
/** @import { AnyElement } from "../dom/dom.js" */
/** @typedef {AnyElement & { data?: string }} Embedder */

const LONGEST_ADDRESS = 2000;
const PDF_ADDRESS = /^data:application\/pdf|\.pdf(?:$|[?#])/i;
const OTHER_FILE = /^data:|^[^?#]*\.(?:svg|html?|png|jpe?g|gif|webp|mp[34]|webm|ogg|wav|txt|xml)(?:$|[?#])/i;

/** @param {Embedder} element */
const addressOf = (element) => (tagOf(element) === "object" ? element.data : element.src) ?? "";

/** @param {Embedder} element */
const saysPdf = (element) => /pdf/i.test(element.type ?? "") || PDF_ADDRESS.test(addressOf(element));

/** @param {Embedder} element @param {string} tag */
export const embedsDocument = (element, tag) =>
  addressOf(element) !== "" && (tag !== "iframe" || saysPdf(element)) && !/^image\//.test(element.type ?? "");

/** An address such as /invoices/42 does not tell. @param {Embedder} element */
export const mayBePdf = (element) => saysPdf(element) || !(element.type || OTHER_FILE.test(addressOf(element)));

/** @param {string} address */
const shortAddress = (address) => (address.startsWith("data:") ? "data:" : clip(address, LONGEST_ADDRESS));

/** @param {Embedder} element */
export const shownAddress = (element) => shortAddress(addressOf(element));

/** Empty unless this frame holds the page that Chromium draws in the place of a PDF. */
export function placeholderAddress() {
  const link = location.protocol === "data:" && document.querySelector(".pdf a#open-button");
  return link instanceof HTMLAnchorElement ? shortAddress(link.href) : "";
}

/** @param {Blob} blob @returns {Promise<string>} */
function base64Of(blob) {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}

export const embeddedMethods = {
  /** Whole, as a line may have only its start. @param {{ element: Embedder }} request */
  embeddedAddress: ({ element }) => addressOf(element),
  /**
   * In Base64, up to one byte more than `most`. Null if the page has revoked the address, or forbids fetching it.
   * @param {{ url: string, most: number }} request
   */
  blobContent: ({ url, most }) =>
    fetch(url)
      .then(async (answer) => base64Of((await answer.blob()).slice(0, most + 1)))
      .catch(() => null),
};
