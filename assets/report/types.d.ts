// The data that capture/report.py puts into the page, and the entries that are made from it.
// Every `at`, `began` and `end` is in seconds since the epoch.

export interface Data {
  panel: string;
  state: "open" | "closed" | "interrupted";
  title: string;
  /** Set if the session is one row of a run over a CSV. */
  row: { flow: string; row: number; of: number; name: string } | null;
  steps: Step[];
  /** How each script or flow ended, by its id. */
  runEnds: Record<string, Part & { at: number; outcome: string }>;
  /** How many steps of each verdict came before those that the page holds. */
  earlier: Record<string, number>;
  /** By outcome. */
  verdicts: Record<string, string>;
  /** Paths, by number. */
  pictures: Record<number, string>;
  /** Those with a lower number were dropped to make room. */
  oldestPicture: number;
  targetsByTime: (Target & { ref: string; at: number })[];
  requests: Request[];
  /** Headers and bodies, by the request's id and the section's title. */
  exchanges: Record<string, Record<string, string | string[][]>>;
  console: ConsoleLine[];
  pages: { at: number; url: string; title?: string; label?: string; backend?: string }[];
  videos: Video[];
  files: { name: string; size: number }[];
  masked: [what: string, count: number][];
  notices: string[];
  totals: Record<string, number>;
}

export interface Video {
  file: string;
  /** Each says at what time the recording began or resumed, and at which second of the file. */
  spans: [at: number, second: number][];
  seconds: number;
  /** The second at which each step's picture lies, by the picture's number. */
  frames: Record<number, number>;
}

export interface Run {
  id: string;
  action: string;
  title?: string;
  began: number;
}

/** An entry of the audit, with what the journal adds to it. */
export interface Step {
  at: number;
  actor: string;
  name: string;
  action: string;
  outcome: string;
  details: Details;
  cause?: string;
  parts?: Part[];
  /** The script or flow that made this call, and the one that this call began or waited for. */
  run?: Run;
  awaits?: Run;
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
  flow?: string;
  row?: number;
  of?: number;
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
  cause?: string;
  /** What the page itself said. */
  notes?: string[];
  target?: Target;
  diff?: string;
  /** Their ids. */
  requests?: string[];
  /** The numbers of its pictures. */
  before?: number;
  after?: number;
  viewport?: number[];
  /** The pointer's x and y, and then the target's box. */
  aim?: number[];
}

export interface Request {
  id: string;
  at: number;
  url: string;
  method: string;
  status: number | null;
  error: string | null;
  mocked: boolean;
  /** Only a capture knows these. */
  type?: string;
  size?: number;
  millis?: number | null;
  frames?: number;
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
  kind: "Steps" | "Requests" | "Console";
  lane: string;
  at: number;
  end: number;
  /** Its place among those of its kind, from 1. It is set once all are in order. */
  number: number;
  /** How many repeats it stands for. */
  count: number;
  /** Of a step: its tool, who took it, and its verdict as the window names it. */
  tool?: string;
  actor?: string;
  judged?: string;
  /** An action is aimed at the page, and one that `acts` may have changed it. */
  isAction?: boolean;
  acts?: boolean;
  isInRun?: boolean;
  endsRun?: boolean;
  /** A run's end that only repeats the failure of its last step. */
  isEcho?: boolean;
  /** A step's requests. */
  made?: Entry[];
  /** The step that made this request, or during which this line was logged. */
  step?: Entry;
  request?: Request;
  level?: string;
}

export type View = "Before" | "After" | "Video";

/** A picture and the step that it is of, with a note that says so. With no `file`, the note says why. */
export interface Picture {
  note: string;
  file?: string;
  step?: Entry;
}

/** A place in a video. */
export interface Cue {
  stretch: Stretch;
  second: number;
}

/** A time during which a video ran without a pause. It starts at `second` of the file. */
export interface Stretch {
  file: string;
  at: number;
  end: number;
  second: number;
}
