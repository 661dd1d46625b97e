// Schedules, hooks and notices, as the server sends them.

/** A post that a schedule or a hook keeps. It may have more fields, which must be sent back. */
interface KeptPost {
  body: string;
  mode?: string;
  workflow?: string;
  inputs?: Record<string, string>;
  steps?: Step[];
  fresh?: boolean;
  topic?: string;
  to?: string;
  documents?: string[];
  attachments?: { name: string }[];
}

interface Schedule {
  name: string;
  cron: string;
  timezone: string;
  paused: boolean;
  changes?: boolean;
  problem?: string;
  paused_because?: string;
  post: KeptPost;
  next: string[];
  last?: { at: string; outcome: "running" | "settled" | "stalled" | "refused" | "unchanged"; msg_id?: string; stall?: string; error?: string; skipped?: number };
}

interface Hook {
  name: string;
  post: KeptPost;
  events?: string[];
  answers?: boolean;
  problem?: string;
  url: string;
  secret?: string;
  last_post?: string;
}

interface UnsentNotice {
  id: string;
  type: "settled" | "stalled" | "approval";
  nest: string;
  thread: string;
  address: string;
  queued_at: string;
  failures: number;
  error?: string;
  next_try?: string;
}

interface Message {
  schedule?: string;
  hook?: string;
}

interface Me {
  failed_notices?: number;
}
