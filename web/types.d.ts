// The parts of the API's records that the page reads. docs/openapi.json describes them in full.

type Point = [number, number];

interface Layout {
  zones: { name: string; points: Point[] }[];
  lines: { name: string; points: Point[]; directions?: string[] }[];
  masks: Point[][];
  privacy: Point[][];
  fixed_privacy?: Point[][];
}

interface Shape {
  kind: "zone" | "line" | "mask" | "privacy" | "region";
  points: Point[];
  name?: string;
  directions?: string[];
  /** The configuration file's, which the page cannot change. */
  fixed?: boolean;
}

interface Camera {
  id: string;
  name: string;
  url: string;
  added: boolean;
  status: "online" | "offline" | "frozen" | "blind";
  reason: string | null;
  since: number;
  time: number | null;
  width: number | null;
  height: number | null;
  objects: { box: [number, number, number, number]; label: string | null; track: number | null }[];
  scene: { label: string; confidence: number } | null;
  zones: Record<string, number>;
  lines: Record<string, Record<string, number>>;
  looks: number;
  looks_per_second: number;
  slowed: string | null;
  delay: number;
  dropped: number;
  stages: Record<string, { calls: number; cpu_seconds: number }>;
  own_detector?: string | null;
  layout: Layout;
}

interface Facets {
  camera?: string;
  kind?: string;
  label?: string | null;
  zone?: string;
  line?: string;
  direction?: string;
  state?: string;
}

interface CameraEvent extends Facets {
  time: number;
  camera: string;
  kind: string;
  dwell?: number;
  reason?: string;
  alarms: string[];
  snapshot: string | null;
}

interface Count extends Facets {
  start: number;
  count: number;
  mean_dwell?: number;
}

interface Status {
  started: number;
  detector: string;
  precision: string | null;
  device: string;
  threads: number;
  cpu_seconds: number;
  pace: number;
  slowed: string | null;
  celsius: number | null;
  watts: number | null;
  power_covers: string | null;
  thermometer: string | null;
  store: {
    problem: string | null;
    reach: Record<"events" | "details" | "pictures" | "alarm_pictures", number | null>;
    set_aside: string[];
  };
  privacy_unknown: boolean;
  webhooks: { host: string; seconds_behind: number }[];
  mqtt: { connected: boolean } | null;
}

interface Frame {
  id: number;
  time: number;
  state: string | null;
  answer: string | null;
  confidence: number | null;
}

interface Model {
  id: number;
  time: number;
  states: string[];
  backbone: string;
  accuracy: number;
  confusion: Record<string, Record<string, number>>;
  thin_states: string[];
}

interface Teaching {
  states: string[];
  region: Point[];
  waiting: Frame[];
  labelled: Frame[];
  least_labels: number;
  candidate: Model | null;
  current: Model | null;
  previous: Model | null;
  refeeds: boolean;
  job: { work: string; step: string; share: number; outcome: string | null; error: string | null } | null;
  problem: string | null;
}

interface Group {
  id: number;
  name: string | null;
  size: number;
  tracks: { id: number; camera: string; label: string | null }[];
}

interface Groups {
  gathering: boolean;
  problem: string | null;
  total_tracks: number;
  total_groups: number;
  groups: Group[];
}

/** What a view is given. `signal` aborts when the user leaves it. */
interface Visit {
  signal: AbortSignal;
  /** The camera's id in the address, or "". */
  subject: string;
  query: URLSearchParams;
}

type Child = Node | string | null | undefined | false | Child[];
