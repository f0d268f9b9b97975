// Makes up for what classic WebDriver lacks. It keeps a document's console lines and requests (its news) until they are
// asked for, and runs jobs that outlast one command. Nothing here is hidden from the page.

/** @typedef {{ failed: boolean, text: string }} Outcome */
/** @typedef {(tools: object, argument: unknown) => unknown} Work */

/** @param {() => Function} start Runs the probe, and returns the library. */
export function bridge(start) {
  const MOST_NEWS = 500;
  const LONGEST_TEXT = 2000;
  const WAIT_MILLIS = 300;
  const RESIZE_MILLIS = 1000;
  const { stringify } = JSON;
  const later = setTimeout.bind(window);
  /** @param {number} millis @returns {Promise<void>} */
  const pause = (millis) => new Promise((resolve) => later(resolve, millis));

  /** @type {{ sequence: number, kind: string, text: string }[]} */
  let news = [];
  let sequence = 0;
  /** @type {Map<number, Promise<Outcome>>} */
  const jobs = new Map();

  /** @param {string} kind @param {{ text?: string, [fact: string]: unknown }} facts */
  function addNews(kind, { text = "", ...more } = {}) {
    news.push({ sequence: ++sequence, kind, text: text.slice(0, LONGEST_TEXT).toWellFormed(), ...more });
    if (news.length > MOST_NEWS) news.shift();
  }

  /**
   * @template {Record<string, any>} Owner
   * @param {Owner} owner @param {string} name @param {(call: Function, self: Owner, args: any[]) => unknown} around
   */
  function wrap(owner, name, around) {
    /** @type {Record<string, Function>} */ (owner)[name] = new Proxy(owner[name], { apply: around });
  }

  // ---- The console ----

  /** @param {unknown} value */
  function textOf(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return "[object]";
    }
  }

  // The probe reports typed passwords through the `debug` that it finds at its start. It gets a stand-in, so that they
  // never reach the real console, which a provider may log.
  const { debug } = console;
  console.debug = (text) => addNews("console", { level: "debug", text });
  const library = start();
  console.debug = debug;

  const LEVELS = { debug: "debug", log: "info", info: "info", warn: "warning", error: "error" };
  for (const [name, level] of Object.entries(LEVELS)) {
    wrap(console, name, (call, self, args) => {
      addNews("console", { level, text: args.map(textOf).join(" ") });
      return Reflect.apply(call, self, args);
    });
  }
  /** @param {unknown} thrown */
  const uncaught = (thrown) => addNews("console", { level: "error", uncaught: true, text: textOf(thrown) });
  addEventListener("error", (event) => uncaught(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => uncaught(event.reason));

  // ---- Requests ----

  addEventListener("beforeunload", () => addNews("leaving"));
  // WebKit freezes a page for its back-forward cache, and a script that is still waiting then holds the session for good.
  /** @type {(() => void) | null} */
  let onHidden = null;
  /** @returns {Promise<void>} */
  const hidden = () =>
    new Promise((resolve) => {
      onHidden = resolve;
    });
  addEventListener("pagehide", () => onHidden?.());

  let requests = 0;

  /**
   * Returns the function to call with the status, or with 0 and the error.
   * @param {string} method @param {string | URL} address @returns {(status: number, error?: string) => void}
   */
  function request(method, address) {
    const id = ++requests;
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : `${address}`;
    addNews("request", { id, method: `${method}`.toUpperCase(), text: url.split("#")[0] });
    return (status, text) => {
      if (status) addNews("response", { id, status });
      addNews("ended", { id, text });
    };
  }

  wrap(window, "fetch", (call, self, args) => {
    const [what, options] = args;
    const end = request(options?.method ?? what?.method ?? "GET", what instanceof Request ? what.url : what);
    return Reflect.apply(call, self, args).then(
      (/** @type {Response} */ response) => {
        end(response.status);
        return response;
      },
      (/** @type {Error | undefined} */ error) => {
        end(0, error?.name === "AbortError" ? "ABORTED" : textOf(error));
        throw error;
      },
    );
  });
  /** The arguments of `open`. @type {WeakMap<XMLHttpRequest, string[]>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, self, args) => {
    opened.set(self, args);
    return Reflect.apply(call, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
    const given = opened.get(self);
    if (given) {
      const end = request(given[0], given[1]);
      let error = "";
      const onError = () => {
        error = "The request failed";
      };
      self.addEventListener("error", onError, { once: true });
      self.addEventListener("loadend", () => end(self.status, error), { once: true });
    }
    return Reflect.apply(call, self, args);
  });

  // ---- Tools for jobs ----

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  /** @type {{ event: KeyboardEvent, focus: Element | null } | null} */
  let lastKey = null;
  addEventListener(
    "keydown",
    (event) => {
      lastKey = { event, focus: focused() };
    },
    true,
  );

  const tools = {
    library,
    /**
     * Inserts text after a key that was sent to test the focus. If that key was stopped or moved the focus, it does nothing.
     * @param {string} data
     */
    insert(data) {
      const key = lastKey;
      lastKey = null;
      if (key && (key.event.defaultPrevented || key.focus !== focused())) return;
      const init = { inputType: "insertText", data, bubbles: true, cancelable: true, composed: true };
      if (focused()?.dispatchEvent(new InputEvent("beforeinput", init))) {
        document.execCommand("insertText", false, data);
      }
      focused()?.dispatchEvent(new KeyboardEvent("keyup", { key: "Unidentified", bubbles: true, composed: true }));
    },
    /** @param {string} size */
    async resizedFrom(size) {
      const until = performance.now() + RESIZE_MILLIS;
      while (size === `${innerWidth}x${innerHeight}` && performance.now() < until) await pause(20);
    },
  };

  // ---- Reports ----

  /** The text of a page of the browser's own, such as an error page. Null for any other. */
  function errorPageText() {
    if (/^(https?|blob|data):/.test(document.documentURI)) return null;
    const holder = /** @type {HTMLElement | null} */ (document.querySelector(".error-code") ?? document.body);
    const text = holder?.innerText.trim().slice(0, 300) ?? "";
    return text || document.documentURI !== "about:blank" ? text.toWellFormed() : null;
  }

  /** @param {PerformanceNavigationTiming} [entry] */
  function loadingStage(entry) {
    if (document.readyState === "complete") return "load";
    const isParsed = document.readyState === "interactive" && entry?.domContentLoadedEventEnd !== 0;
    return isParsed ? "dom_content_loaded" : "commit";
  }

  /** @param {Outcome | void} [outcome] */
  function report(outcome) {
    const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    return stringify({
      url: location.href,
      stage: loadingStage(entry),
      width: innerWidth,
      height: innerHeight,
      x: scrollX,
      y: scrollY,
      status: entry?.responseStatus ?? 0,
      redirected: entry?.redirectCount > 0,
      notice: errorPageText(),
      news,
      outcome,
    });
  }

  /** @param {Work} work @param {unknown} argument */
  async function outcomeOf(work, argument) {
    try {
      return { failed: false, text: String(await work(tools, argument)).toWellFormed() };
    } catch (error) {
      return { failed: true, text: textOf(error).toWellFormed() };
    }
  }

  return {
    name: /** @type {string | null} */ (null),
    /**
     * Names the document. One that comes back from the back-forward cache has old news, which is dropped.
     * @param {string} name
     */
    adopt(name) {
      this.name = name;
      news = [];
      return report();
    },
    /**
     * News and outcomes are kept until they are known to have arrived, as a dialog can swallow an answer.
     * @param {{ heard: number, job?: number, awaited: number[], argument: unknown }} request @param {Work} work
     */
    async exchange({ heard, job, awaited, argument }, work) {
      news = news.filter((one) => one.sequence > heard);
      for (const id of jobs.keys()) if (!awaited.includes(id)) jobs.delete(id);
      if (!job) return report();
      if (!jobs.has(job)) jobs.set(job, outcomeOf(work, argument));
      return report(await Promise.race([jobs.get(job), pause(WAIT_MILLIS), hidden()]));
    },
  };
}
