// A reading walk that keeps what Markdown needs: links, code, quotations, numbers and cells.
// horizon/_page/markdown.py writes it out, since text must be redacted before it is escaped.
import { attr, firstElementOf, hasAny, nearestMatching, tagOf } from "../dom/dom.js";
import { clip, squash } from "../dom/text.js";
import { nameOf } from "../aria/accessible_names.js";
import { CELLS } from "../aria/roles.js";
import { LONGEST_NAME, levelOf } from "./outline.js";
import { unmarked } from "./strikethrough.js";
import { Walk } from "./walk.js";
/** @import { Line, Piece } from "./line_details.js" */
/** @import { Context } from "./walk.js" */

// It takes more stack for each level than other walks do.
const DEEPEST = 600;
const CODE_TAGS = new Set(["code", "kbd", "samp", "tt"]);
// An outline would merge these with their text.
const KEPT_APART = new Set([...CELLS, "row", "listitem", "alert", "status"]);
const LANGUAGE = /(?:^|\s)lang(?:uage)?-([\w+#-]{1,20})(?:\s|$)/;

/** Empty unless it leads somewhere. The `href` of a link in an SVG is an object. @param {Element | null | undefined} link */
function addressOf(link) {
  const { href } = /** @type {{ href?: string & Partial<SVGAnimatedString> }} */ (link ?? {});
  const address = String(href?.baseVal ?? href ?? "");
  return /^(?:javascript|data):/i.test(address) ? "" : address;
}

/** @param {Element} block */
const languageOf = (block) =>
  [block, firstElementOf(block)].map((one) => one && attr(one, "class")?.match(LANGUAGE)?.[1]).find(Boolean) ?? "";

/** As the browser counts. @param {HTMLOListElement} list @param {Line[]} items */
function number(list, items) {
  let next = list.reversed && attr(list, "start") === null ? items.length : list.start;
  for (const item of items) {
    const given = parseInt(attr(/** @type {Element} */ (item.element), "value") ?? "", 10);
    const own = Number.isNaN(given) ? next : given;
    item.details = { ...item.details, number: own };
    next = own + (list.reversed ? -1 : 1);
  }
}

export class MarkdownWalk extends Walk {
  /** The stretches of `run` that are more than plain words. @type {{ from: number, to: number, look: [string, boolean, boolean] }[]} */
  stretches = [];
  deepest = DEEPEST;
  href = "";
  inCode = false;
  inCodeBlock = false;

  /** @param {Element | null} [start] The element that it starts at, if not the page. */
  constructor(start = null) {
    super({ reading: true });
    this.href = addressOf(nearestMatching(start, "a[href]"));
    this.inCode = Boolean(nearestMatching(start, "pre, code"));
  }

  /** @param {Element} element @param {Context} up */
  visit(element, up) {
    const { href, inCode } = this;
    const tag = tagOf(element);
    if (tag === "a") this.href = addressOf(element);
    this.inCode ||= CODE_TAGS.has(tag);
    super.visit(element, up);
    this.href = href;
    this.inCode = inCode;
  }

  /** @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up */
  open(element, tag, style, up) {
    if (this.inCodeBlock || (tag !== "pre" && tag !== "blockquote")) return super.open(element, tag, style, up);
    this.flush();
    const start = this.lines.length;
    this.inCodeBlock = tag === "pre";
    this.depth++;
    super.open(element, tag, style, up);
    const inner = this.take(start);
    this.depth--;
    this.inCodeBlock = false;
    if (tag === "pre") this.add("code", "", element, 0, { states: [], language: languageOf(element) });
    else this.add("quote", "", element);
    this.put(inner);
  }

  /** @param {Element} widget @param {Element} funnel @param {Context} here */
  editor(widget, funnel, here) {
    this.flush();
    this.add("code", "", widget);
    this.depth++;
    super.editor(widget, funnel, here);
    this.depth--;
  }

  /** @param {string} words @param {Context} here */
  text(words, here) {
    const from = this.run.length;
    super.text(words, here);
    if (this.run.length > from && (this.href || this.inCode || here.struck))
      this.stretches.push({ from, to: this.run.length, look: [this.href, this.inCode, Boolean(here.struck)] });
  }

  /** The running text, with its white space as it is drawn. */
  pieces() {
    /** @type {Piece[]} */
    const pieces = [];
    /** @param {string} raw @param {[string, boolean, boolean]} look */
    const push = (raw, look = ["", false, false]) => {
      const last = pieces.at(-1);
      let words = unmarked(raw).replace(/[\ue000-\uf8ff]/g, "");
      if (!this.keepsBreaks) words = words.replace(/[\s\x85]+/g, " ");
      if (!this.keepsBreaks && (!last || last[0].endsWith(" "))) words = words.trimStart();
      if (last && look.every((part, index) => part === last[index + 1])) last[0] += words;
      else if (words) pieces.push([words, ...look]);
    };
    let at = 0;
    for (const { from, to, look } of this.stretches) {
      if (from > at) push(this.run.slice(at, from));
      push(this.run.slice(from, to), look);
      at = to;
    }
    push(this.run.slice(at));
    return pieces;
  }

  flush() {
    if (!this.run) return;
    const pieces = this.pieces();
    const words = pieces.map(([text]) => text).join("");
    // A highlighter may put each line in a block, and an empty line then has only its line break.
    if (this.inCodeBlock) this.add("", this.run === "\n" ? "" : words.replace(/\n$/, ""), null);
    else if (/\S/.test(words)) this.add("", words, null, 0, { states: [], pieces });
    this.stretches = [];
    this.run = "";
    super.flush();
  }

  /** Paging cuts a long text, so it stays one line here. @param {string} whole */
  addText(whole) {
    this.add("", whole, null);
  }

  /** @param {Element} element @param {string} role @param {Line[]} inner */
  structure(element, role, inner) {
    if (role === "heading") {
      this.add(role, clip(nameOf(element, role), LONGEST_NAME), element, 0, { states: [], level: levelOf(element) });
      return this.put(inner);
    }
    if (KEPT_APART.has(role)) return this.apart(element, role, inner);
    if (element instanceof HTMLOListElement)
      number(
        element,
        inner.filter((line) => line.role === "listitem" && line.depth === this.depth + 1),
      );
    super.structure(element, role, inner);
    const last = this.lines.at(-1);
    if (role === "img" && this.href && last?.element === element) last.details = { states: [], href: this.href };
  }

  /** @param {Element} element @param {string} role @param {Line[]} inner */
  apart(element, role, inner) {
    const name = hasAny(element) && role !== "row" ? nameOf(element, role) : "";
    const words = name && squash(inner.map((line) => line.name).join(" "));
    const isOwn = name !== words;
    this.add(role, isOwn ? name : "", element);
    if (!(isOwn && inner.length === 1 && !inner[0].role && name.includes(words))) this.put(inner);
  }
}
