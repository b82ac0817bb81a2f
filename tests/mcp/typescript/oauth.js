// Connects through the official TypeScript client's OAuth flow: node oauth.js URL REDIRECT
// It prints the address to open, reads the code on standard input, and prints how many tools it then sees.
import { createInterface } from "node:readline/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const kept = {};
const redirectUrl = process.argv[3];
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  redirectToAuthorization: (address) => console.log(address.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(process.argv[2]), { authProvider });

const first = transport();
await new Client({ name: "check", version: "1" }).connect(first).catch(() => {});
const lines = createInterface({ input: process.stdin });
await first.finishAuth(await lines.question(""));
lines.close();
kept.tokens.access_token = "aba_stale"; // so that it has to refresh
const client = new Client({ name: "check", version: "1" });
await client.connect(transport());
console.log((await client.listTools()).tools.length);
await client.close();
