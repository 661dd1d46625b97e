// What the server sends and takes, for the scripts' JSDoc. EVENTS.md describes the fields.

type Child = Node | string | number | false | null | undefined | Child[];

interface Me {
  name: string;
  owner: boolean;
  version: string;
  has_model: boolean;
  dry_run: boolean;
  settings_problem?: string;
  added_at?: string;
  approvals?: string[];
  limits: { max_body_bytes: number; max_attachment_bytes: number; max_document_bytes: number; murder_size: number; max_conspiracy: number; max_rounds: number };
}

interface Nest {
  id: number;
  name: string;
  members: string[];
  brief?: string;
  people?: string[];
  quiet?: boolean;
  handoffs?: boolean;
  last_seq: number;
}

interface Mark {
  nest: number;
  seq: number;
  unread?: { topic?: string; after: number; last_seq: number; count: number }[];
  mentions: number[];
}

interface Topic {
  id: string;
  title: string;
  from?: string;
  last_seq: number;
}

interface ToolOutcome {
  tool: string;
  state: "ran" | "failed" | "denied" | "unknown";
  allowed?: boolean;
}

interface Member {
  name: string;
  lens?: string;
  strengths: string[];
}

interface Crow extends Member {
  prompt: string;
  provider?: string;
  model?: string;
  temperature?: number | null;
  effort?: string;
  tools?: string[];
}

interface Person {
  name: string;
  nests: string[];
  added_at: string;
}

interface Citation {
  n: number;
  path: string;
  at: string;
  quote?: "found" | "abridged" | "missing";
}

type StepState = "waiting" | "running" | "asking" | "done" | "unapproved" | "stopped" | "stalled" | "skipped" | "unneeded";

/** How far a workflow has come, as the server has worked it out. */
interface RunProgress {
  steps: { id: string; state: StepState; pieces?: { item?: number; name?: string; state: StepState }[] }[];
  closing?: string;
  results?: string[];
}

interface Message {
  progress?: RunProgress;
  citations?: Citation[];
  msg_id: string;
  seq: number;
  nest: string;
  author: string;
  kind: "say" | "request" | "claim" | "deliver";
  body: string;
  created_at: string;
  /** From the page's own endpoints only. */
  html?: string;
  partial_html?: string;
  vote_key?: string;
  lost?: number[];
  topic?: string;
  replaces?: string;
  replaced?: boolean;
  model?: string;
  reasoned?: boolean;
  partial?: string;
  invited?: number;
  choices?: string[];
  to?: string;
  mode?: "direct" | "murder" | "conspiracy" | "workflow";
  asked?: string[];
  capped_by?: string;
  rounds?: number;
  verdict?: "vote" | "merge" | "rank";
  refers_to?: string;
  thread?: string;
  attachments?: { name: string; type: string; size: number }[];
  stall?: string;
  tools?: ToolOutcome[];
  round?: number;
  vote?: string;
  tally?: { answer: string; crows: string[] }[];
  ranking?: { crow: string; points: number }[];
  workflow?: string;
  inputs?: Record<string, string>;
  steps?: Step[];
  step?: string;
  item?: number;
  review?: "approve" | "revise";
  confirmation?: "approve" | "revise" | "reject";
  outcome?: Record<string, "done" | "unapproved" | "stalled" | "skipped">;
  fresh?: boolean;
  truncated?: boolean;
  notes?: string[];
  pinned?: boolean;
  erased?: boolean;
}

interface Step {
  id: string;
  task: string;
  crow?: string;
  after?: string[];
  each?: string;
  when?: Record<string, unknown>;
  fields?: Record<string, unknown>;
  reviewer?: string;
  revisions?: number;
  confirm?: boolean;
  file?: string;
  join?: boolean;
}

interface Workflow {
  name: string;
  description?: string;
  /** Each with its default, or null if it must be given. */
  inputs?: Record<string, string | null>;
  steps: Step[];
  built_in?: boolean;
}

interface LogPage {
  messages: Message[];
  low: number;
  high: number;
  latest: number;
}

interface TurnStatus {
  id: string;
  crow: string;
  thread: string;
  refers_to: string;
  round?: number;
  step?: string;
  item?: number;
  purpose?: "plan" | "draft" | "review" | "confirm" | "close";
  state: "held" | "queued" | "thinking" | "retrying" | "tool" | "approval" | "done";
  place?: number;
  detail?: string;
  approval?: string;
  answer?: string;
}

interface DraftPatch {
  turn: string;
  keep: number;
  blocks: string[];
}

interface Post {
  body: string;
  topic?: string;
  refers_to?: string;
  kind?: "say";
  mode?: "conspiracy" | "workflow";
  workflow?: string;
  inputs?: Record<string, string>;
  invited?: number;
  rounds?: number;
  verdict?: string;
  choices?: string[];
  attachments?: { name: string; data: string }[];
}

interface Plan {
  kind: string;
  mode?: string;
  asked?: string[];
  steps?: Step[];
  calls: number;
  max_calls: number;
  capped_by?: string;
  items?: number;
  notes?: string[];
}

interface Approval {
  id: string;
  nest: string;
  crow: string;
  tool: string;
  server: string;
  thread: string;
  /** As indented JSON. */
  arguments: string;
  aside?: boolean;
  warning?: string;
  /** Set where what waits is a workflow step's draft, which is its text. */
  step?: string;
  draft?: string;
  text?: string;
}

interface TracedCall {
  passages?: Citation[];
  crow: string;
  provider: string;
  model: string;
  system: string;
  messages: { role: string; content: string; images?: number }[];
  reply: string;
  reasoning?: string;
  tools?: { tool: string; arguments: string; state: string; result?: string; failed?: boolean }[];
  input_tokens: number;
  output_tokens: number;
  cached_tokens?: number;
  cost?: number;
  duration_ms: number;
  error?: string;
  answer?: string;
  left_out?: { before_seq?: number; recalled?: number[]; too_long?: number[]; attachments?: number[]; images?: boolean };
}

interface Totals {
  calls: number;
  input_tokens: number;
  output_tokens: number;
  cost?: number;
  unpriced_calls?: number;
}

interface Share extends Totals {
  name: string;
}

interface Usage extends Totals {
  day: string;
  by_day: (Totals & { day: string; by_crow: Share[] })[];
  by_nest: Share[];
  by_crow: Share[];
  by_person: Share[];
  today_by_person: Share[];
  reserved_tokens?: number;
  reserved_cost?: number;
  daily_tokens?: number;
  daily_cost?: number;
  daily_tokens_per_person?: number;
}

/** How crows.yaml stands to the settings in use. */
interface FileStatus {
  editable: boolean;
  restart?: string;
}

interface Provider {
  name: string;
  preset: string;
  base_url: string;
  model: string;
  has_key: boolean;
}

interface Providers extends FileStatus {
  providers: Provider[];
  presets: { name: string; title: string; base_url: string; needs_key: boolean }[];
  details: Record<string, Record<string, string>>;
  fixed: Record<string, string>;
}

/** What a screen is opened with. */
interface Visit {
  /** The last part of the address: a nest's or a crow's name. */
  name: string;
  query: URLSearchParams;
  /** Aborted when the screen is left. */
  signal: AbortSignal;
  /** Puts the screen on the page, unless it has been left. */
  show(title: string, ...content: Child[]): void;
}

/** What the parts of a nest's screen know of each other. */
interface Room {
  /** The nest's. */
  id: number;
  /** Its settings as they now are. */
  readonly nest: Nest;
  /** The owner, then the nest's people. */
  readonly people: string[];
  /** Quill, then the members. */
  members: Member[];
  log: import("./assets/js/nest/log.js").Log;
  replyTo(message: Message): void;
  focusComposer(): void;
  /** Draws what has changed at once. */
  draw(): void;
  /** Scrolls to a message. */
  reveal(id: string): void;
  /** Shows a message's versions side by side. */
  compare(versions: Message[]): Promise<void>;
  /** Goes to where a new version of this message will be. */
  showNewest(message: Message): void;
  post(post: Post, files: File[]): void;
  /** Puts a refused message back in the composer. */
  rewrite(post: Post, files: File[]): void;
}
