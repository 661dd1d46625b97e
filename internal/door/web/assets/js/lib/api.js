// Talking to the server. Addresses are relative to the document's base, the public URL's path.

/** A failed request. Its message is a sentence for the reader. */
export class Problem extends Error {
  /**
   * @param {number} status 0 if the server could not be reached.
   * @param {string} detail
   * @param {{step?: number, field?: string}} [fault] Where in a workflow it lies.
   */
  constructor(status, detail, fault = {}) {
    super(detail);
    this.status = status;
    this.fault = fault;
    /** Whether the server is out of reach, so that any other request would fail too. */
    this.away = [0, 502, 503, 504].includes(status);
  }
}

/** While it is set, a 401 is expected, and a reload would cut the tidying up short. */
let signingOut = false;

/** What a proxy means by a status that it sends in its own words. */
const unreachable = "The server cannot be reached. Check that it is running, then try again.";
const proxyRefusals = new Map([
  [413, "That is more than the proxy in front of Crows lets through. Send less, or raise its limit."],
  [502, unreachable],
  [504, unreachable],
]);

/**
 * Builds an address, escaping each value: path`nests/${name}`.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number)} values
 */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/**
 * @typedef {{signal?: AbortSignal, headers?: Record<string, string>, bytes?: boolean}} Extras With `bytes`, the reply is a Blob.
 *
 * @param {string} method
 * @param {string} address
 * @param {unknown} body
 * @param {Extras} [extras]
 * @returns {Promise<any>}
 */
async function request(method, address, body, { signal, headers, bytes } = {}) {
  // A browser would take such a name for a step in the address.
  const dots = /\/(\.\.?)(\/|$)/.exec(address.split("?")[0]);
  if (dots) throw new Problem(422, `The name “${dots[1]}” is reserved; choose another.`);
  let response, text;
  const raw = body instanceof Blob;
  try {
    response = await fetch(address, {
      method,
      signal,
      cache: "no-store",
      headers: body ? { "Content-Type": raw ? "application/octet-stream" : "application/json", ...headers } : headers,
      body: raw ? body : body ? JSON.stringify(body) : null,
    });
    if (bytes && response.ok) return await response.blob();
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new Problem(0, unreachable);
  }
  const json = response.headers.get("Content-Type")?.includes("json") && text ? JSON.parse(text) : null;
  if (response.ok) return json;
  // The token was revoked, or another tab signed out. This address now shows the sign-in form.
  if (response.status === 401 && !signingOut) location.reload();
  throw new Problem(response.status, json?.detail ?? proxyRefusals.get(response.status) ?? `The server answered ${response.status}. Try again.`, json ?? {});
}

/**
 * Calls /api/v1.
 * @param {"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} route
 * @param {unknown} [body] A Blob is sent as it is, and anything else as JSON.
 * @param {Extras} [extras]
 */
export const api = (method, route, body, extras) => request(method, `api/v1/${route}`, body, extras);

/**
 * Reads from the page's own endpoints, which give things ready to show.
 * @param {string} route
 * @param {AbortSignal} [signal]
 */
export const rendered = (route, signal) => request("GET", `page/${route}`, null, { signal });

/** Ends this browser's session on the server. The caller then leaves the page. */
export async function signOut() {
  signingOut = true;
  try {
    await request("POST", "sign-out", null);
  } catch (error) {
    signingOut = false;
    throw error;
  }
}

/**
 * Requests name a nest by its id, which no rename changes and no other nest gets.
 * @param {number} id
 */
export const nestRoute = (id) => `nests/@${id}`;

/**
 * Gives the id of the nest that a message is in, or NaN.
 * @param {string | null} id
 */
export const nestOf = (id) => Number(/^n(\d+)m/.exec(id ?? "")?.[1]);

/** @param {Message} message */
export const messageRoute = ({ msg_id: id }) => `${nestRoute(nestOf(id))}/messages/${id}`;

/**
 * The name is for the reader, and the id for a link that outlives it.
 * @param {Nest} nest
 * @param {string} [topic]
 */
export const nestAddress = ({ name, id }, topic) => path`nests/${name}?id=${id}` + (topic ? path`&topic=${topic}` : "");

/**
 * @param {string} nest
 * @param {string} id
 */
export const permalink = (nest, id) => path`nests/${nest}?at=${id}`;

/** Gives an Idempotency-Key. crypto.randomUUID is missing on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Gives a failure as a sentence, or "" if the page itself gave up on the request.
 * @param {unknown} error
 */
export function reason(error) {
  if (error instanceof DOMException && error.name === "AbortError") return "";
  const text = error instanceof Error ? error.message : String(error);
  // The server's sentences start in lower case, as may a field's name, which must stay as it is.
  return text.replace(/^[a-z](?=[a-z']* )/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");
}
