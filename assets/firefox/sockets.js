// Reports a document's WebSockets, of which BiDi says nothing. It runs in the page's own world, only once a capture
// has begun, and a page can detect it. Running it again hands the first run a new `send`, or null to fall silent.
export function reportSockets(firstSend, name, largest) {
  if (!performance.dispatchEvent(new CustomEvent(name, { detail: firstSend, cancelable: true }))) return;

  const { WebSocket, MessageEvent, Blob, setTimeout } = window;
  const { stringify } = JSON;
  const dataProperty = Reflect.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
  const PACE_MILLIS = 20;
  const BATCH_CHARACTERS = 1 << 20;

  const ids = new WeakMap();
  const open = new Set();
  const heard = new WeakSet();
  const queue = [];
  let send = firstSend;
  let count = 0;
  let resting = false;

  // An entry is [kind, socket, value]. One that awaits a Blob's bytes has no kind yet, and holds up the rest.
  function flush() {
    while (queue[0]?.[0]) {
      let [taken, size] = [0, 0];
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

  function tell(kind, socket, value) {
    const entry = [kind, ids.get(socket), value];
    if (send) queue.push(entry);
    if (!resting) pace();
    return entry;
  }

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
      tell(`${way} binary`, socket, new Uint8Array(data.buffer ?? data, data.byteOffset, data.byteLength).toBase64());
    } else {
      tell(`${way} text`, socket, `${data}`.toWellFormed());
    }
  }

  function onMessage(event) {
    if (!event.isTrusted || heard.has(event)) return;
    heard.add(event);
    tellFrame("received", event.target, dataProperty.get.call(event));
  }

  function announce(socket, kind) {
    tell(kind, socket, socket.url);
    if (socket.readyState === WebSocket.OPEN) tell("opened", socket);
  }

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
    send = event.detail;
    for (const socket of open) announce(socket, "found");
  });
}
