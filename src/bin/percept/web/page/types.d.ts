// What the page reads of the API's answers. `schemas/` has them in full.

interface Named {
  id: string;
  kind: string;
  label: string;
  title?: string;
}

interface Link {
  target: string;
  kind: string;
  certainty: string;
  line: number | null;
  reason?: string;
  via?: string;
}

interface Hit extends Named {
  name: string;
  path: string;
  line?: number;
  end_line?: number;
  at?: string;
  parent?: string;
  summary: string;
  summary_source: string;
  summary_outdated?: boolean;
  more_members?: number;
  origin?: string;
  fields: Record<string, any>;
  written?: Record<string, any>;
  overridden?: string[];
  links?: Link[];
  source?: string;
  members?: Hit[];
  twins?: Hit[];
}

interface Answer {
  total: number;
  notes: string[];
  results: Hit[];
  possible?: Hit[];
  candidates?: string[];
  explanation?: { doubt: string | null; caveat: string | null; sections: { topic: string; facts: Fact[] }[] };
}

interface Fact {
  id: string;
  label: string;
  remark: string;
  place: string;
  from: number | null;
  lines: Detail[];
  values: Detail[];
}

interface Detail {
  number: number | null;
  depth: number;
  name: string | null;
  text: string;
}

interface Fault {
  code: string;
  message: string;
  hint: string | null;
  candidates: string[];
  span?: { before: string; wrong: string; after: string };
}

interface Cell {
  text: string;
  links?: Named[];
}

interface Grid {
  table: Named;
  total: number;
  columns: Hit[];
  rows: { id: string; cells: Cell[] }[];
}

type Rectangle = [left: number, top: number, width: number, height: number];

interface Tiles {
  cell: [number, number];
  runs: [row: number, column: number, length: number][];
}

type Point = [x: number, y: number];
type Matrix = [number, number, number, number, number, number];
type Colour = [red: number, green: number, blue: number, alpha: number];

interface Outline {
  points: Point[];
  is_closed: boolean;
}

interface ArtImage {
  path: string;
  size?: Point;
  clear?: Colour;
}

interface Mark {
  thing?: number;
  matrix: Matrix;
  colour?: Colour;
  stamps?: number[];
  fill?: Outline;
  text?: { words: string; bounds: Rectangle; size: number; align: Point };
  outline?: Outline;
  solid?: Outline[];
}

interface Art {
  images: ArtImage[];
  pieces: { image?: number; from: Rectangle; to: Matrix; solid?: Outline[] }[];
  marks: Mark[];
  bounds?: Rectangle;
  background?: Colour;
  links: [from: number, to: number][];
  notes: string[];
}

type Lead = [via: string, target: Named];

interface LevelObject {
  record: Hit;
  leads: Lead[];
  components: LevelObject[];
}

interface Thing {
  id: string;
  key?: string;
  kind: string;
  name: string;
  type: string;
  parent?: number;
  active: boolean;
  at?: [number, number, number];
  bounds?: Rectangle;
  outline?: Outline;
  on_screen?: boolean;
  tiles?: Tiles;
}

interface LevelPlan {
  level: Named;
  engine: string;
  axes: "y-down" | "y-up" | "y-down-if-flat" | "z-up";
  size?: [number, number];
  total: number;
  results: Thing[];
  art: Art;
}

interface Route {
  from: Named;
  to: Named;
  through: Named;
  certainty: string;
}

interface LevelMap {
  levels: Named[];
  routes: Route[];
}

interface Problem {
  id?: string;
  at?: string;
  field?: string;
  hint?: string;
  path: string;
  line?: number;
  severity: string;
  code: string;
  message: string;
}

interface Problems {
  total: number;
  errors: number;
  notes: string[];
  results: Problem[];
}

interface Change {
  kind: string;
  fields: { name: string; from: unknown; to: unknown }[];
  id: string;
  path: string;
  change: string;
  text: string;
  revision: number;
  time: string;
  used_by: string[];
  user_count?: number;
}

interface Changes {
  total: number;
  notes: string[];
  results: Change[];
}

interface Review extends Changes {
  problems: Problem[];
  fixed: Problem[];
  grids?: Grid[];
  levels?: string[];
}

interface Claim {
  says: string;
  path: string | null;
  at: string | null;
  line: number | null;
  verdict: string;
  reason?: string;
  evidence: { id: string; label: string; path: string; line: number | null; value: string }[];
}

interface Drift {
  total: number;
  notes: string[];
  results: Claim[];
}

interface Recorded {
  id: string;
  command: string;
  title: string;
  started: string;
  ending: string | null;
}

interface Spent {
  ending: string | null;
  requests: number;
  tokens: number;
}

interface Run extends Spent {
  goal: string;
  report: string | null;
  plan: { task: string; depth: number; is_done: boolean }[];
  steps: { thoughts: string; action: string; result: string }[];
  messages?: { speaker: string; action?: string; text: string }[];
  diff: string;
  problems: Problem[];
  applied: boolean;
  pictures: string[];
}

interface Thinking extends Spent {
  answer: string | null;
  path: number[];
  nodes: { id: number; parent: number | null; thought: string; score: number | null }[];
}

interface Life {
  name: string;
  track: [time: number, tile: Point][];
  events: [time: number, { kind: string; resident: string; text: string; to?: string }][];
  memories: [time: number, text: string, importance: number][];
}

interface TownDay {
  level: string;
  tile_size: Point;
  day: number;
  days: number;
  minutes: number;
  residents: Life[];
}

interface Activity {
  revision: number;
  ready: boolean;
  stage: string | null;
  done: number;
  total: number;
  trouble: string | null;
}

interface Status {
  root: string;
  files: number;
  records: number;
  kinds: Record<string, number>;
  notes: string[];
  workspace?: { name: string };
}

type Child = Node | string | number | false | null | undefined | Child[];

type Settings = Record<string, string | number | boolean | null | undefined>;
