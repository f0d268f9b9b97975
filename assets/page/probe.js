import { secretTypingListener } from "./typed.js";

// Runs in the page's own world before its scripts, and notes what a private world cannot see: listeners,
// closed shadow roots, and which timers and requests descend from an action.
// The page may later replace any built-in, so each is captured here and no array method is used.
export function probe() {
  const [channel, late] = [CHANNEL, LATE];
  const { apply, getOwnPropertyDescriptor: describe, defineProperty: define } = Reflect;
  const { Proxy, WeakRef, WeakMap, CustomEvent, FocusEvent, InputEvent, StaticRange, URL, Request, Element } = window;
  const { MessagePort, WebSocket, EventSource, XMLHttpRequest, performance, document } = window;
  const method = (call) => (self, ...args) => apply(call, self, args);
  const listen = method(EventTarget.prototype.addEventListener);
  const dispatch = method(EventTarget.prototype.dispatchEvent);
  const then = method(Promise.prototype.then);
  const deref = method(WeakRef.prototype.deref);
  const recall = method(WeakMap.prototype.get);
  const remember = method(WeakMap.prototype.set);
  const currentEvent = method(describe(window, "event").get);
  const relatedOf = method(describe(FocusEvent.prototype, "relatedTarget").get);
  const stop = method(Event.prototype.stopImmediatePropagation);
  const rootOf = method(Node.prototype.getRootNode);
  const now = performance.now.bind(performance);
  const quote = JSON.stringify;

  const LONGEST_LIST = 200;
  const SOON_MILLIS = 500;
  const LATER_MILLIS = 10000;
  const MICROTASK_HOPS = 24;
  const POINTER_EVENTS = { click: 1, dblclick: 1, mousedown: 1, mouseup: 1, pointerdown: 1, pointerup: 1 };

  function wrap(owner, name, around) {
    const original = owner[name];
    owner[name] = new Proxy(original, { apply: around });
    return original;
  }

  function wrapSetter(owner, name, before) {
    const property = describe(owner, name);
    if (!property) return;
    const set = new Proxy(property.set, {
      apply(call, self, args) {
        before(self, args[0], property.get);
        return apply(call, self, args);
      },
    });
    define(owner, name, { ...property, set });
  }

  // ---- Listeners and closed roots, kept until the private world asks for them ----

  const noted = new WeakMap();
  let fresh = null;

  function note(node) {
    if (recall(noted, node)) return;
    remember(noted, node, true);
    fresh = { node: new WeakRef(node), next: fresh };
  }

  // A node passes between worlds only in an event. For one in a shadow tree, Firefox puts its host in the place of
  // a related target, and Chromium drops a range. So it goes both ways, and a host in its place is stopped.
  let passing = null;
  listen(performance, `${channel}:node`, (event) => relatedOf(event) === passing || stop(event));

  function handOver() {
    const targetRanges = [];
    for (; fresh; fresh = fresh.next) {
      const node = deref(fresh.node);
      if (!node) continue;
      const ends = { startContainer: node, startOffset: 0, endContainer: node, endOffset: 0 };
      targetRanges[targetRanges.length] = new StaticRange(ends);
      if (rootOf(node) === document) continue;
      passing = node;
      dispatch(performance, new FocusEvent(`${channel}:node`, { relatedTarget: node }));
    }
    passing = null;
    if (targetRanges.length) dispatch(performance, new InputEvent(`${channel}:nodes`, { targetRanges }));
  }

  wrap(EventTarget.prototype, "addEventListener", (call, self, args) => {
    if (POINTER_EVENTS[args[0]] === 1 && self instanceof Element) note(self);
    const isLine = self instanceof WebSocket || self instanceof EventSource || self instanceof MessagePort;
    if (isLine || self instanceof XMLHttpRequest) hear(self, args[0]);
    return apply(call, self, args);
  });
  for (const type in POINTER_EVENTS) {
    for (const kind of [HTMLElement, SVGElement]) {
      wrapSetter(kind.prototype, `on${type}`, (element, handler) => handler && note(element));
    }
  }
  wrap(Element.prototype, "attachShadow", (call, self, args) => {
    const root = apply(call, self, args);
    note(root);
    if (action && lineage() === action) action.attached = true;
    if (root.mode === "closed") hearTyping(root);
    return root;
  });

  const onTyping = secretTypingListener(channel);
  function hearTyping(root) {
    listen(root, "focusin", onTyping, true);
    listen(root, "input", onTyping, true);
  }
  hearTyping(window);

  // ---- Lineage: each callback inherits the line of the code that scheduled it ----

  const BACKGROUND = {};
  const requestLines = new WeakMap();
  let action = null;
  let running = null;
  let turn = 0;
  let lastPosted = BACKGROUND;

  // While the private world asks, its own question is the current event, so these are heard ahead of the page.
  let arriving = null;
  const onArrival = (event) => {
    arriving = event;
  };
  const hear = (source, type) => listen(source, type, onArrival, true);
  for (const kind of [WebSocket, EventSource, MessagePort]) {
    wrapSetter(kind.prototype, "onmessage", (source) => hear(source, "message"));
  }
  for (const type of ["load", "loadend", "error", "readystatechange"]) {
    const kind = type === "readystatechange" ? XMLHttpRequest : XMLHttpRequestEventTarget;
    wrapSetter(kind.prototype, `on${type}`, (source) => hear(source, type));
  }

  function traced() {
    if (running) return running;
    const source = (arriving?.eventPhase ? arriving : currentEvent(window))?.target;
    // A probe that came late has missed the page's first timers, so it credits no action with untraced work.
    if (!source) return late ? BACKGROUND : null;
    if (source instanceof MessagePort) return lastPosted;
    if (source instanceof WebSocket || source instanceof EventSource) {
      return action && recall(requestLines, source) === action ? action : BACKGROUND;
    }
    return recall(requestLines, source) || null;
  }

  const lineage = () => traced() || (action ? (action.sending ? action : action.unknown) : BACKGROUND);

  // Nothing marks the end of a task, so a line lasts for a bounded chain of the microtasks that follow it.
  async function linger(line) {
    running = line;
    const mine = ++turn;
    for (let hop = 0; hop < MICROTASK_HOPS; hop++) await null;
    if (mine === turn) running = null;
  }

  function owe(line, key, kind, millis) {
    if (line === action) action.owed[key] = { kind, until: now() + millis };
  }

  function repay(key) {
    if (action?.owed[key]?.kind === "requests") action.answered++;
    if (action) delete action.owed[key];
  }

  function traceTimer(start, stop, prefix) {
    wrap(window, start, (call, self, args) => {
      const callback = args[0];
      if (typeof callback !== "function") return apply(call, self, args);
      const line = lineage();
      args[0] = function (...given) {
        repay(prefix + id);
        running = line;
        try {
          return apply(callback, this, given);
        } finally {
          linger(line);
        }
      };
      const id = apply(call, self, args);
      const delay = +args[1] || 0;
      if (delay <= LATER_MILLIS) owe(line, prefix + id, delay <= SOON_MILLIS ? "soon" : "later", delay + SOON_MILLIS);
      return id;
    });
    wrap(window, stop, (call, self, args) => {
      repay(prefix + args[0]);
      return apply(call, self, args);
    });
  }

  traceTimer("setTimeout", "clearTimeout", "timer");
  traceTimer("setInterval", "clearInterval", "timer");
  traceTimer("requestAnimationFrame", "cancelAnimationFrame", "frame");
  wrap(MessagePort.prototype, "postMessage", (call, self, args) => {
    lastPosted = lineage();
    if (lastPosted === action) action.posted = true;
    return apply(call, self, args);
  });

  // ---- Requests ----

  let serial = 0;

  function noteRequest(line, address) {
    if (!action || line === action.unknown || action.urlCount++ > LONGEST_LIST) return;
    const given = address instanceof Request ? address.url : address;
    if (!URL.canParse(given, document.baseURI)) return;
    const list = line === action ? "own" : "background";
    action[list] += `${action[list] && ","}${quote(new URL(given, document.baseURI).href)}`;
  }

  function follow(promise, line, millis) {
    const key = `request${++serial}`;
    if (millis) owe(line, key, "requests", millis);
    const resume = () => {
      repay(key);
      linger(line);
    };
    return then(
      promise,
      (value) => {
        resume();
        return value;
      },
      (error) => {
        resume();
        throw error;
      },
    );
  }

  wrap(window, "fetch", (call, self, args) => {
    const line = lineage();
    noteRequest(line, args[0]);
    return follow(apply(call, self, args), line, Infinity);
  });
  // A body that takes longer than this may be a stream that never ends.
  const BODY_MILLIS = 1000;
  for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    wrap(Response.prototype, name, (call, self, args) => follow(apply(call, self, args), lineage(), BODY_MILLIS));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (call, self, args) =>
    follow(apply(call, self, args), lineage(), 0),
  );

  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (call, self, args) => {
    remember(addresses, self, `${args[1]}`);
    return apply(call, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
    const line = lineage();
    const key = `request${++serial}`;
    remember(requestLines, self, line);
    noteRequest(line, recall(addresses, self));
    owe(line, key, "requests", Infinity);
    listen(self, "progress", () => owe(line, key, "requests", BODY_MILLIS), { once: true });
    listen(self, "loadend", () => repay(key), { once: true });
    return apply(call, self, args);
  });
  wrap(WebSocket.prototype, "send", (call, self, args) => {
    const line = lineage();
    if (line === action) {
      remember(requestLines, self, line);
      noteRequest(line, self.url);
      owe(line, "socket", "soon", SOON_MILLIS);
      listen(self, "message", () => repay("socket"), { once: true });
    }
    return apply(call, self, args);
  });
  wrap(Navigator.prototype, "sendBeacon", (call, self, args) => {
    noteRequest(lineage(), args[0]);
    return apply(call, self, args);
  });
  wrapSetter(HTMLImageElement.prototype, "src", (_, address) => {
    if (action && `${address}`.slice(0, 5) !== "data:") noteRequest(lineage(), address);
  });

  // ---- Effects that leave no mutation ----

  for (const kind of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement]) {
    for (const name of ["value", "checked"]) {
      wrapSetter(kind.prototype, name, (field, value, read) => {
        if (!action || lineage() !== action || !field.isConnected || field.type === "hidden") return;
        if (`${apply(read, field, [])}` !== `${value}`) action.valued = true;
      });
    }
  }

  // A scroll event does not say what caused it, and a smooth one goes on for a while.
  const DRIFT_MILLIS = 1000;
  let driftedAt = -Infinity;

  function noteScroll() {
    if (action && lineage() === action) action.scrolled = true;
    else if (running === BACKGROUND) driftedAt = now();
  }

  const notingScroll = (call, self, args) => {
    noteScroll();
    return apply(call, self, args);
  };
  for (const name of ["scroll", "scrollTo", "scrollBy"]) wrap(window, name, notingScroll);
  for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) wrap(Element.prototype, name, notingScroll);
  for (const name of ["scrollLeft", "scrollTop"]) wrapSetter(Element.prototype, name, noteScroll);

  // These observers are told only as a frame is drawn.
  let observes = false;
  for (const kind of [ResizeObserver, IntersectionObserver]) {
    wrap(kind.prototype, "observe", (call, self, args) => {
      observes = true;
      return apply(call, self, args);
    });
  }

  // Drawing is hot code, so it is wrapped only while an action is watched.
  const canvas = CanvasRenderingContext2D.prototype;
  const drawing = { fill: null, stroke: null, fillRect: null, clearRect: null, fillText: null, drawImage: null };

  function watchDrawing(on) {
    for (const name in drawing) {
      if (drawing[name]) canvas[name] = drawing[name];
      drawing[name] = !on
        ? null
        : wrap(canvas, name, (call, self, args) => {
            if (action && lineage() === action && self.canvas.isConnected) action.drew = true;
            return apply(call, self, args);
          });
    }
  }

  // ---- Questions from the private world, answered in JSON ----

  const answers = {
    nodes: handOver,
    begin() {
      action = { sending: true, unknown: {}, owed: { __proto__: null }, own: "", background: "", urlCount: 0, answered: 0 };
      watchDrawing(true);
    },
    sent() {
      if (action) action.sending = false;
    },
    end() {
      action = null;
      watchDrawing(false);
    },
    cause() {
      const line = traced();
      return quote(!line || (action && line === action.unknown) ? "unknown" : line === action ? "own" : "background");
    },
    report() {
      if (!action) return "null";
      const count = { soon: 0, later: 0, requests: 0 };
      for (const key in action.owed) if (action.owed[key].until > now()) count[action.owed[key].kind]++;
      return `{"soon":${count.soon},"later":${count.later},"requests":${count.requests},"valued":${!!action.valued},
        "drew":${!!action.drew},"attached":${!!action.attached},"answered":${action.answered},
        "awaitsFrame":${late || observes || !!action.scrolled || !!action.posted || count.soon > 0},
        "drifts":${!action.scrolled && now() - driftedAt < DRIFT_MILLIS},"own":[${action.own}],"background":[${action.background}]}`;
    },
  };

  listen(performance, `${channel}:ask`, (event) => {
    const detail = answers[event.detail]();
    if (detail) dispatch(performance, new CustomEvent(`${channel}:answer`, { detail }));
  });
}
