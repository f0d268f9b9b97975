// Stands in for what classic WebDriver lacks: it keeps a document's news until they are asked for, and runs work that
// outlasts one command. `start` runs the probe and returns the library. Nothing here is hidden from the page.
export function bridge(start) {
  const MOST_NEWS = 500;
  const LONGEST_TEXT = 2000;
  const WAIT_MILLIS = 300;
  const RESIZE_MILLIS = 1000;
  const { stringify } = JSON;
  const later = setTimeout.bind(window);
  const pause = (millis) => new Promise((resolve) => later(resolve, millis));

  let news = [];
  let sequence = 0;
  const jobs = new Map();

  function tell(kind, { text = "", ...more } = {}) {
    news.push({ sequence: ++sequence, kind, text: text.slice(0, LONGEST_TEXT).toWellFormed(), ...more });
    if (news.length > MOST_NEWS) news.shift();
  }

  function wrap(owner, name, around) {
    owner[name] = new Proxy(owner[name], { apply: around });
  }

  // ---- The console ----

  function wordsOf(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return "[object]";
    }
  }

  // The probe keeps the `debug` that it finds, to report typed passwords. They must not reach a provider's log.
  const { debug } = console;
  console.debug = (text) => tell("console", { level: "debug", text });
  const library = start();
  console.debug = debug;

  for (const [name, level] of Object.entries({
    debug: "debug",
    log: "info",
    info: "info",
    warn: "warning",
    error: "error",
  })) {
    wrap(console, name, (call, self, args) => {
      tell("console", { level, text: args.map(wordsOf).join(" ") });
      return Reflect.apply(call, self, args);
    });
  }
  const uncaught = (thrown) => tell("console", { level: "error", uncaught: true, text: wordsOf(thrown) });
  addEventListener("error", (event) => uncaught(event.error ?? event.message));
  addEventListener("unhandledrejection", (event) => uncaught(event.reason));

  // ---- Requests ----

  addEventListener("beforeunload", () => tell("leaving"));
  // WebKit freezes a page for its back-forward cache, and a script that is still waiting then holds the session for good.
  let onHidden = null;
  const hidden = () =>
    new Promise((resolve) => {
      onHidden = resolve;
    });
  addEventListener("pagehide", () => onHidden?.());

  let requests = 0;

  /** Returns the function to call with the status, or with 0 and the error. */
  function request(method, address) {
    const id = ++requests;
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI).href : `${address}`;
    tell("request", { id, method: `${method}`.toUpperCase(), text: url.split("#")[0] });
    return (status, text) => {
      if (status) tell("response", { id, status });
      tell("ended", { id, text });
    };
  }

  wrap(window, "fetch", (call, self, args) => {
    const [what, options] = args;
    const end = request(options?.method ?? what?.method ?? "GET", what instanceof Request ? what.url : what);
    return Reflect.apply(call, self, args).then(
      (response) => {
        end(response.status);
        return response;
      },
      (error) => {
        end(0, error?.name === "AbortError" ? "ABORTED" : wordsOf(error));
        throw error;
      },
    );
  });
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, self, args) => {
    opened.set(self, args);
    return Reflect.apply(call, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
    if (opened.has(self)) {
      const end = request(...opened.get(self));
      let error = "";
      self.addEventListener(
        "error",
        () => {
          error = "The request failed";
        },
        { once: true },
      );
      self.addEventListener("loadend", () => end(self.status, error), { once: true });
    }
    return Reflect.apply(call, self, args);
  });

  // ---- Tools for work ----

  function focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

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
    /** The key before the text shows whether the focus was where it should be: if not, that key was stopped. */
    insert(data) {
      const key = lastKey;
      lastKey = null;
      if (key && (key.event.defaultPrevented || key.focus !== focused())) return;
      const init = { inputType: "insertText", data, bubbles: true, cancelable: true, composed: true };
      if (focused()?.dispatchEvent(new InputEvent("beforeinput", init)))
        document.execCommand("insertText", false, data);
      focused()?.dispatchEvent(new KeyboardEvent("keyup", { key: "Unidentified", bubbles: true, composed: true }));
    },
    async resizedFrom(size) {
      const until = performance.now() + RESIZE_MILLIS;
      while (size === `${innerWidth}x${innerHeight}` && performance.now() < until) await pause(20);
    },
  };

  // ---- Reports ----

  function notice() {
    if (/^(https?|blob|data):/.test(document.documentURI)) return null;
    const text = (document.querySelector(".error-code") ?? document.body)?.innerText.trim().slice(0, 300) ?? "";
    return text || document.documentURI !== "about:blank" ? text.toWellFormed() : null;
  }

  function report(outcome) {
    const [entry] = performance.getEntriesByType("navigation");
    const parsed = document.readyState === "interactive" && entry?.domContentLoadedEventEnd !== 0;
    return stringify({
      url: location.href,
      stage: document.readyState === "complete" ? "load" : parsed ? "dom_content_loaded" : "commit",
      width: innerWidth,
      height: innerHeight,
      x: scrollX,
      y: scrollY,
      status: entry?.responseStatus ?? 0,
      redirected: entry?.redirectCount > 0,
      notice: notice(),
      news,
      outcome,
    });
  }

  async function outcomeOf(work, argument) {
    try {
      return { failed: false, text: String(await work(tools, argument)).toWellFormed() };
    } catch (error) {
      return { failed: true, text: wordsOf(error).toWellFormed() };
    }
  }

  return {
    name: null,
    /** A document that comes back from the history's cache has old news. */
    adopt(name) {
      this.name = name;
      news = [];
      return report();
    },
    /** News and outcomes are kept until they are known to have arrived, as a dialog can swallow an answer. */
    async exchange({ heard, job, awaited, argument }, work) {
      news = news.filter((one) => one.sequence > heard);
      for (const id of jobs.keys()) if (!awaited.includes(id)) jobs.delete(id);
      if (!job) return report();
      if (!jobs.has(job)) jobs.set(job, outcomeOf(work, argument));
      return report(await Promise.race([jobs.get(job), pause(WAIT_MILLIS), hidden()]));
    },
  };
}
