// Lists and calls tools with both major versions of the TypeScript SDK.
// Arguments: the URL of a server, and the command that starts one on stdio.

import assert from "node:assert/strict";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, command, ...args] = process.argv.slice(2);
const info = { name: "trial", version: "1" };

async function use(label: string, client: Client | ClientV1): Promise<void> {
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ["pets_get"]);
  const result = await client.callTool({ name: "pets_get", arguments: { name: "rex" } });
  assert.deepEqual(result.content, [{ type: "text", text: '{"path":"/pets/rex"}' }]);
  assert.deepEqual(result.structuredContent, { result: { path: "/pets/rex" } });
  assert.equal((await client.callTool({ name: "pets_get", arguments: {} })).isError, true);
  await client.close();
  console.log(`ok  TypeScript ${label}`);
}

for (const transport of ["stdio", "http"]) {
  const old = new ClientV1(info);
  await old.connect(transport === "http" ? new HttpV1(new URL(url)) : new StdioV1({ command, args }));
  await use(`SDK 1, ${transport}`, old);

  for (const [mode, version] of [["legacy", "2025-11-25"], ["auto", "2026-07-28"]] as const) {
    const client = new Client(info, { versionNegotiation: { mode } });
    await client.connect(
      transport === "http" ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command, args }),
    );
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    await use(`SDK 2, ${transport}, ${version}`, client);
  }
}
