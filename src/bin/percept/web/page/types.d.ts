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

interface Thing {
  id: string;
  kind: string;
  name: string;
  type: string;
  parent?: number;
  active: boolean;
  at?: [number, number, number];
  bounds?: Rectangle;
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
