// Reports the requests that a Content Security Policy blocks, most of which no browser's protocol mentions.
// It runs in the page's own world, as only there is a request's method known.

/** @typedef {{ address: string, method: string, kind: string, blockedBy: Record<string, boolean> | null }} Attempt */

/** @param {string} mark Begins each console line that reports one. */
export function reportBlocked(mark) {
  const REMEMBERED = 200;
  const MOST_A_SECOND = 100;
  const LONGEST_URL = 2000;
  const REPEAT_MILLIS = 20;
  const { Request, URL, document } = window;
  const { apply } = Reflect;
  const debug = console.debug.bind(console);
  const { getAttribute } = Element.prototype;

  /** The page's latest requests, in a ring. @type {Attempt[]} */
  const attempts = [];
  /** The arguments of `open`. @type {WeakMap<XMLHttpRequest, string[]>} */
  const opened = new WeakMap();
  let count = 0;
  let formMethod = "POST"; // The guess for a form in a shadow root, whose submit event never gets to the window.
  /** @type {{ url?: string, timeStamp?: number }} */
  let last = {};
  let ration = { since: 0, left: MOST_A_SECOND };

  /** @param {string | URL} address @param {string} method @param {string} kind */
  function noteAttempt(address, method, kind) {
    attempts[count++ % REMEMBERED] = { address: `${address}`, method, kind, blockedBy: null };
  }

  /**
   * Has `look` run ahead of a method.
   * @template {Record<string, any>} Owner
   * @param {Owner} owner @param {string} name @param {(self: Owner, args: any[]) => unknown} look
   */
  function before(owner, name, look) {
    if (!owner[name]) return;
    /** @type {Record<string, Function>} */ (owner)[name] = new Proxy(owner[name], {
      apply(call, self, args) {
        try {
          look(self, args);
        } catch {
          // The call itself says what is wrong with its arguments.
        }
        return apply(call, self, args);
      },
    });
  }

  /** @param {EventTarget | null} form @param {Element | null} [submitter] */
  function noteForm(form, submitter) {
    const method =
      (submitter && apply(getAttribute, submitter, ["formmethod"])) ?? apply(getAttribute, form, ["method"]);
    formMethod = method?.toUpperCase() === "POST" ? "POST" : "GET";
  }

  before(window, "fetch", (_, [given, how]) => {
    const request = given instanceof Request ? given : { url: given, method: "GET" };
    noteAttempt(request.url, how?.method ?? request.method, "fetch");
  });
  before(XMLHttpRequest.prototype, "open", (request, args) => opened.set(request, args));
  before(XMLHttpRequest.prototype, "send", (request) => {
    const [method, address] = /** @type {string[]} */ (opened.get(request));
    noteAttempt(address, method, "fetch");
  });
  before(Navigator.prototype, "sendBeacon", (_, args) => noteAttempt(args[0], "POST", "other"));
  before(HTMLFormElement.prototype, "submit", (form) => noteForm(form));
  addEventListener("submit", (event) => event.isTrusted && noteForm(event.target, event.submitter), true);

  /**
   * The newest attempt at that address which this policy has not blocked yet, or else one that it has.
   * @param {string} url @param {string} policy
   */
  function attemptAt(url, policy) {
    let known = null;
    for (let index = count - 1; index >= 0 && index >= count - REMEMBERED; index--) {
      const attempt = attempts[index % REMEMBERED];
      if (!URL.canParse(attempt.address, document.baseURI)) continue;
      if (new URL(attempt.address, document.baseURI).href.split("#")[0] !== url) continue;
      if (!attempt.blockedBy?.[policy]) return attempt;
      known = attempt;
    }
    return known;
  }

  /**
   * Null if the request was reported already: a page may have several policies, and each objects by itself.
   * @param {SecurityPolicyViolationEvent} event
   */
  function requestOf({ blockedURI: url, effectiveDirective: directive, originalPolicy: policy, timeStamp }) {
    const attempt = directive === "connect-src" && attemptAt(url, policy);
    if (attempt) {
      const isNew = !attempt.blockedBy;
      attempt.blockedBy = { ...attempt.blockedBy, [policy]: true };
      return isNew ? attempt : null;
    }
    const isRepeated = last.url === url && timeStamp - /** @type {number} */ (last.timeStamp) < REPEAT_MILLIS;
    last = { url, timeStamp };
    if (isRepeated) return null;
    if (directive === "form-action") return { method: formMethod, kind: "fetch" };
    if (directive === "connect-src") return { method: "GET", kind: "stream" };
    if (directive === "frame-src") return { method: "GET", kind: "frame" };
    return { method: "GET", kind: /^(script|worker)-/.test(directive) ? "script" : "other" };
  }

  /** @param {SecurityPolicyViolationEvent} event */
  function onViolation(event) {
    const isRequest = /^(http|ws)s?:/.test(event.blockedURI) && /-src|^form-action/.test(event.effectiveDirective);
    if (!event.isTrusted || event.disposition !== "enforce" || !isRequest) return;
    if (event.timeStamp - ration.since > 1000) ration = { since: event.timeStamp, left: MOST_A_SECOND };
    const request = ration.left-- > 0 && requestOf(event);
    if (request) debug(`${mark} ${request.kind} ${request.method} ${event.blockedURI.slice(0, LONGEST_URL)}`);
  }
  addEventListener("securitypolicyviolation", onViolation, true);
}
