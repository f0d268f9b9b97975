// Empties each frame in which an extension shows a page of its own inside a tab, so that no agent sees or works it.
import { observe } from "./gecko.js";

/** @param {Gecko} document A `WindowGlobalParent`. */
function emptyIfOfExtension({ browsingContext: frame, documentPrincipal, documentURI }) {
  const top = frame.top.currentWindowGlobal?.documentPrincipal;
  // The frames of an extension's background page are its own affair.
  if (!frame.parent || top?.isAddonOrExpandedAddonPrincipal || top?.isSystemPrincipal) return;
  if (documentURI?.scheme !== "moz-extension" && documentPrincipal.scheme !== "moz-extension") return;
  const triggeringPrincipal = Services.scriptSecurityManager.createNullPrincipal({});
  frame.loadURI(Services.io.newURI("about:blank"), { triggeringPrincipal });
}

export function emptyExtensionFrames() {
  observe("window-global-created", emptyIfOfExtension);
}
