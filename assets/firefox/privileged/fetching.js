// Fetches a file for a frame, outside its page, where the same-origin rule would hide the answer.
import { NavigableManager } from "./gecko.js";

const LONGEST_FETCH_MILLIS = 30000;

/**
 * The frame's principal and cookie jar give the request its container, and with that its cookies and its proxy.
 * @param {Gecko} context @param {string} url @returns {Gecko}
 */
function channelFor(context, url) {
  const { documentPrincipal, cookieJarSettings } = context.currentWindowGlobal;
  const { SEC_ALLOW_CROSS_ORIGIN_SEC_CONTEXT_IS_NULL, SEC_COOKIES_INCLUDE } = Ci.nsILoadInfo;
  const flags = SEC_ALLOW_CROSS_ORIGIN_SEC_CONTEXT_IS_NULL | SEC_COOKIES_INCLUDE;
  // As for "Save link as". Firefox withholds another origin's PDF from any other kind of request.
  const kind = Ci.nsIContentPolicy.TYPE_SAVEAS_DOWNLOAD;
  const channel = Services.io
    .newChannelFromURI(Services.io.newURI(url), null, documentPrincipal, null, flags, kind)
    .QueryInterface(Ci.nsIHttpChannel);
  channel.loadInfo.cookieJarSettings = cookieJarSettings;
  return channel;
}

/**
 * The status, a space, and the content in Base64. It stops once it has more than `most` bytes.
 * @param {{ frame: string, url: string, most: number }} _ @returns {Promise<string>}
 */
export function fetchFile({ frame, url, most }) {
  const channel = channelFor(NavigableManager.getBrowsingContextById(frame), url);
  const reader = Cc["@mozilla.org/binaryinputstream;1"].createInstance(Ci.nsIBinaryInputStream);
  const timer = setTimeout(() => channel.cancel(Components.results.NS_ERROR_NET_TIMEOUT), LONGEST_FETCH_MILLIS);
  let content = "";
  return new Promise((resolve, reject) => {
    channel.asyncOpen({
      QueryInterface: ChromeUtils.generateQI(["nsIStreamListener"]),
      onStartRequest() {},
      /** @param {Gecko} request @param {Gecko} stream @param {number} _offset @param {number} count */
      onDataAvailable(request, stream, _offset, count) {
        reader.setInputStream(stream);
        content += reader.readBytes(count);
        if (content.length > most) request.cancel(Components.results.NS_BINDING_ABORTED);
      },
      /** @param {Gecko} request @param {number} result */
      onStopRequest(request, result) {
        clearTimeout(timer);
        if (result && content.length <= most) reject(new Error(ChromeUtils.getXPCOMErrorName(result)));
        else resolve(`${request.QueryInterface(Ci.nsIHttpChannel).responseStatus} ${btoa(content)}`);
      },
    });
  });
}
