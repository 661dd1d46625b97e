// What code reads from answers and finds wrong with them, for the scripts' JSDoc.

interface Finding {
  path: string;
  line: number;
  severity: "serious" | "minor";
  problem: string;
  fix: string;
  upheld?: boolean;
  reason?: string;
  code?: { n: number; mark?: string; text: string }[];
}

interface Review {
  findings: Finding[];
  dismissed?: Finding[];
  unchecked?: { name: string; reason: string }[];
  passed_over?: { name: string; reason: string }[];
  files: number;
}

interface Message {
  data?: object;
  flaws?: { kind: string; detail: string }[];
  documents?: string[];
  item_name?: string;
  coverage?: { documents: number; excerpted: number; whole: number };
}

interface Post {
  documents?: string[];
}
