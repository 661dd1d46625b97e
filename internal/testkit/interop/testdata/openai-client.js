// Prints what the official client makes of Crows. usage: openai-client.js BASE_URL TOKEN
import OpenAI from "openai";

const [baseURL, apiKey] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const chat = client.chat.completions;
/** @type {OpenAI.ChatCompletionMessageParam[]} */
const messages = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "A tagline?" },
];

/**
 * Gives the provider's words where a stall has them, and otherwise the status.
 * @param {Promise<unknown>} request
 * @returns {Promise<string>}
 */
async function failure(request) {
  try {
    await request;
  } catch (error) {
    if (!(error instanceof OpenAI.APIError)) throw error;
    return error.message.includes("no credit") ? "no credit" : String(error.status ?? error);
  }
  return "none";
}

/**
 * @param {string} model
 * @returns {Promise<OpenAI.ChatCompletionChunk[]>}
 */
async function chunksOf(model) {
  const all = [];
  for await (const chunk of await chat.create({ model, messages, stream: true, stream_options: { include_usage: true } })) {
    all.push(chunk);
  }
  return all;
}

const wanted = ["crow:Hugin", "nest:general", "conspiracy:general"];
const models = (await client.models.list()).data.map((model) => model.id);
console.log("models:", ...models.filter((id) => wanted.includes(id)).sort());

const [choice] = (await chat.create({ model: "crow:Hugin", messages })).choices;
console.log(`plain: ${choice.message.content} (${choice.finish_reason})`);

const chunks = await chunksOf("crow:Hugin");
console.log("streamed:", chunks.map((chunk) => chunk.choices[0]?.delta.content ?? "").join(""));
console.log("counted:", chunks.at(-1)?.usage?.total_tokens ? "yes" : "no");

console.log("assembled:", await chat.stream({ model: "crow:Hugin", messages }).finalContent());

const verdict = (await chat.create({ model: "conspiracy:general", messages })).choices[0].message.content;
console.log("conspiracy:", verdict?.split("\n")[0]);

console.log("unknown model:", await failure(chat.create({ model: "crow:Nobody", messages })));
console.log("wrong key:", await failure(client.withOptions({ apiKey: "wrong" }).models.list()));
console.log("stall:", await failure(chat.create({ model: "crow:Broke", messages })));
console.log("stall in a stream:", await failure(chunksOf("crow:Broke")));
