// What Firefox offers to code with the browser's rights. Only the objects that our functions pass around have names.

/** An object of Firefox's own, whose members are not checked. */
// biome-ignore lint/suspicious/noExplicitAny: Firefox publishes no types for these.
type Gecko = Record<string, any>;

declare var BrowsingContext: Gecko;
declare var Cc: Gecko;
declare var ChromeUtils: Gecko;
declare var Ci: Gecko;
declare var Components: Gecko;
declare var IOUtils: Gecko;
declare var PathUtils: Gecko;
declare var Services: Gecko;

/** The `<browser>` element that shows a tab. */
interface Browser extends Gecko {
  browserId: number;
  browsingContext: Gecko;
  clientWidth: number;
  clientHeight: number;
  fullZoom: number;
  getBoundingClientRect(): DOMRect;
}

interface CanvasRenderingContext2D {
  DRAWWINDOW_DRAW_CARET: number;
  DRAWWINDOW_DRAW_VIEW: number;
  DRAWWINDOW_USE_WIDGET_LAYERS: number;
  drawWindow(window: Gecko, x: number, y: number, width: number, height: number, colour: string, flags: number): void;
}

interface IDBFactory {
  deleteForPrincipal(principal: Gecko, name: string): IDBOpenDBRequest;
}
