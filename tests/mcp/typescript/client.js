// Asks through the official TypeScript client, and prints the result: node client.js URL KEY
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, key] = process.argv.slice(2);
const client = new Client({ name: "check", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
const { tools } = await client.listTools();
const progress = [];
const result = await client.callTool(
  { name: "request_input", arguments: { question: "Ship it?", options: ["Yes", "No"], channel: "form" } },
  undefined,
  { onprogress: ({ message }) => progress.push(message), resetTimeoutOnProgress: true },
);
console.log(JSON.stringify({ tools: tools.length, progress, result: result.structuredContent }));
await client.close();
