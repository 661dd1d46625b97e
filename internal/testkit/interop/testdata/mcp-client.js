// Prints what the official client makes of Crows. usage: mcp-client.js URL|BINARY TOKEN
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const [target, token] = process.argv.slice(2);
const client = new Client({ name: "interop", version: "1" });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: target, args: ["mcp"], env: /** @type {Record<string, string>} */ (process.env) }),
);

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {import("@modelcontextprotocol/sdk/shared/protocol.js").RequestOptions} [options]
 * @returns {Promise<string>}
 */
async function call(name, args, options) {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }, undefined, options));
  return result.isError ? "error" : result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** @param {boolean} fact */
const yes = (fact) => (fact ? "yes" : "no");

console.log("tools:", ...(await client.listTools()).tools.map((tool) => tool.name).sort());
console.log("listed:", yes((await call("list_crows", {})).includes("Soot")));
console.log("ask:", (await call("ask", { text: "@Munin what is missing?" })).split("\n").at(-1));
console.log(`conspire: ${(await call("conspire", { text: "@Munin @Rook well?", invited: 2 })).split("Walnuts.").length - 1} answers`);
console.log("search:", yes((await call("search", { query: "missing" })).includes("what is missing?")));
console.log("unknown nest:", await call("ask", { text: "Hello", nest: "nowhere" }));

const lingering = new AbortController();
await call("ask", { text: "@Soot linger" }, {
  signal: lingering.signal,
  onprogress: ({ message }) => message === "Soot is thinking" && lingering.abort(),
}).catch(() => console.log("progress:", yes(lingering.signal.aborted)));

// Nothing tells a client when its cancellation has landed.
const patience = AbortSignal.timeout(20_000);
while (!(await call("search", { query: "stopped" })).includes("## Soot")) {
  await setTimeout(50, undefined, { signal: patience });
}
console.log("cancelled: yes");
await client.close();
