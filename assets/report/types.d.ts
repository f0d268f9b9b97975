// The data that capture/report.py puts into the page, and the entries that are made from it.
// Every `at`, `began` and `end` is in seconds since the epoch.

export interface Data {
  panel: string;
  steps: Step[];
  /** What the journal adds to a step, by its `event_id`. */
  courses: Record<string, { parts?: Part[]; remark?: string }>;
  /** By outcome. */
  verdicts: Record<string, string>;
  targetsByTime: (Target & { ref: string; at: number })[];
  requests: Request[];
  /** Headers and bodies, by the request's id and the section's title. */
  exchanges: Record<string, Record<string, string | string[][]>>;
  console: ConsoleLine[];
  pages: { at: number; url: string; title?: string; label?: string; backend?: string }[];
  /** Each span says at what time the recording began or resumed, and at which second of the file. */
  videos: { file: string; spans: [at: number, second: number][]; seconds: number }[];
  files: { name: string; size: number }[];
  masked: [what: string, count: number][];
  notices: string[];
  totals: Record<string, number>;
}

/** An entry of the audit. */
export interface Step {
  event_id: string;
  at: number;
  actor: string;
  name: string;
  action: string;
  outcome: string;
  details: Details;
}

/** A step's audited arguments and results. Which of them it has depends on its tool. */
export interface Details {
  action?: string;
  operation?: string;
  steps?: Details[];
  ref?: string;
  selector?: string;
  x?: number;
  y?: number;
  key?: string;
  submit?: boolean;
  value_length?: number;
  url?: string;
  file_path?: string;
  host?: string;
  port?: number;
  note_id?: string;
  on?: boolean;
  reason?: string;
  evidence?: string[];
  mocked?: string[];
  millis?: number;
}

export interface Target {
  role: string;
  name: string;
}

/** One action of a call. */
export interface Part {
  outcome?: string;
  began?: number;
  millis?: number;
  evidence?: string[];
  remark?: string;
  target?: Target;
  diff?: string;
  requests?: Request[];
  /** The files of its pictures. */
  before?: string | null;
  after?: string | null;
  viewport?: number[];
  /** The pointer's x and y, and then the target's box. */
  aim?: number[];
}

export interface Request {
  id: string;
  at: number;
  url: string;
  method: string;
  type: string;
  state: string;
  status: number | null;
  error: string | null;
  size: number | null;
  millis: number | null;
  frames: number;
  mocked: boolean;
}

export interface ConsoleLine {
  at: number;
  level: string;
  text: string;
  uncaught?: boolean;
}

/** How an entry is shown. `tone` is a class of report.css, and `sign` names an icon of elements.js. */
export interface Words {
  what: string;
  more: string;
  verdict: string;
  tone: string;
  sign: string;
}

/** A row of the list, and a mark on the timeline. */
export interface Entry extends Part, Words {
  kind: string;
  lane: string;
  at: number;
  end: number;
  request?: Request;
  /** These two are set when the list is drawn. */
  row: HTMLElement;
  buttons: HTMLElement[];
}

/** A time during which a video ran without a pause. It starts at `second` of the file. */
export interface Stretch {
  file: string;
  at: number;
  end: number;
  second: number;
}
