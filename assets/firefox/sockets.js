// Reports a document's WebSockets, of which BiDi says nothing. It runs in the page's own world, only once a capture
// has begun, and a page can detect it. Running it again hands the first run a new `send`, or null to fall silent.

/** @typedef {[kind: string, socket: number | undefined, value: any]} Entry One that awaits a Blob's bytes has no kind yet. */

/**
 * @param {((batch: string) => void) | null} firstSend @param {string} name Of the event by which a later run finds the first.
 * @param {number} largest A larger frame is reported without its content.
 */
export function reportSockets(firstSend, name, largest) {
  if (!performance.dispatchEvent(new CustomEvent(name, { detail: firstSend, cancelable: true }))) return;

  const { WebSocket, MessageEvent, Blob, setTimeout } = window;
  const { stringify } = JSON;
  const dataProperty = /** @type {{ get(): unknown }} */ (
    Reflect.getOwnPropertyDescriptor(MessageEvent.prototype, "data")
  );
  const PACE_MILLIS = 20;
  const BATCH_CHARACTERS = 1 << 20;

  /** @type {WeakMap<WebSocket, number>} */
  const ids = new WeakMap();
  /** @type {Set<WebSocket>} */
  const open = new Set();
  const heard = new WeakSet();
  /** @type {Entry[]} */
  const queue = [];
  let send = firstSend;
  let count = 0;
  let resting = false;

  // An entry with no kind yet holds up the rest, so that their order is kept.
  function flush() {
    while (queue[0]?.[0]) {
      let taken = 0;
      let size = 0;
      while (queue[taken]?.[0] && size < BATCH_CHARACTERS) size += queue[taken++][2]?.length ?? 0;
      const batch = queue.splice(0, taken);
      send?.(stringify(batch));
    }
  }

  // A message to Horizon costs far more than a frame, so a busy socket's frames go in batches.
  function pace() {
    resting = queue.length > 0;
    flush();
    if (resting) setTimeout(pace, PACE_MILLIS);
  }

  /** @param {string} kind @param {WebSocket} socket @param {string | number} [value] */
  function tell(kind, socket, value) {
    /** @type {Entry} */
    const entry = [kind, ids.get(socket), value];
    if (send) queue.push(entry);
    if (!resting) pace();
    return entry;
  }

  /** @param {"sent" | "received"} way @param {WebSocket} socket @param {any} data Whatever the page sent or got. */
  function tellFrame(way, socket, data) {
    if (!send) return;
    const isBinary = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    if ((data?.size ?? data?.byteLength ?? data?.length) > largest) {
      tell(`${way} unread`, socket);
    } else if (data instanceof Blob) {
      const entry = tell("", socket);
      data.bytes().then(
        (bytes) => entry.splice(0, 3, `${way} binary`, entry[1], bytes.toBase64()),
        () => entry.splice(0, 1, `${way} unread`),
      );
    } else if (isBinary) {
      const { buffer = data, byteOffset, byteLength } = /** @type {Partial<DataView>} */ (data);
      tell(
        `${way} binary`,
        socket,
        new Uint8Array(/** @type {ArrayBuffer} */ (buffer), byteOffset, byteLength).toBase64(),
      );
    } else {
      tell(`${way} text`, socket, `${data}`.toWellFormed());
    }
  }

  /** @param {MessageEvent} event */
  function onMessage(event) {
    if (!event.isTrusted || heard.has(event)) return;
    heard.add(event);
    tellFrame("received", /** @type {WebSocket} */ (event.target), dataProperty.get.call(event));
  }

  /** @param {WebSocket} socket @param {string} kind */
  function announce(socket, kind) {
    tell(kind, socket, socket.url);
    if (socket.readyState === WebSocket.OPEN) tell("opened", socket);
  }

  /** @param {WebSocket} socket @param {"created" | "found"} kind */
  function follow(socket, kind) {
    if (ids.has(socket)) return;
    ids.set(socket, ++count);
    open.add(socket);
    announce(socket, kind);
    // In the capture phase, so as to come before the page's own listeners.
    socket.addEventListener("message", onMessage, true);
    socket.addEventListener("open", () => tell("opened", socket), true);
    socket.addEventListener("error", () => tell("error", socket), true);
    socket.addEventListener("close", (event) => open.delete(socket) && tell("closed", socket, event.code), true);
  }

  window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
    construct(...given) {
      const socket = Reflect.construct(...given);
      follow(socket, "created");
      return socket;
    },
  });

  // A socket from before the capture shows itself when the page sends on it, or reads a message from it.
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(call, socket, given) {
      Reflect.apply(call, socket, given);
      if (socket.readyState !== WebSocket.OPEN) return;
      follow(socket, "found");
      tellFrame("sent", socket, given[0]);
    },
  });
  const get = new Proxy(dataProperty.get, {
    apply(call, event) {
      if (event.target instanceof WebSocket && !ids.has(event.target)) {
        follow(event.target, "found");
        onMessage(event);
      }
      return Reflect.apply(call, event, []);
    },
  });
  Reflect.defineProperty(MessageEvent.prototype, "data", { ...dataProperty, get });

  addEventListener("pagehide", flush, true);
  performance.addEventListener(name, (event) => {
    event.preventDefault();
    flush();
    send = /** @type {CustomEvent} */ (event).detail;
    for (const socket of open) announce(socket, "found");
  });
}
