// Progress, cancellation and tasks, with both major versions of the TypeScript SDK.
// Arguments: the URL of a server, and the command that starts one on stdio.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

type Params = { name: string; arguments: Record<string, unknown> };
type Options = { signal?: AbortSignal; onprogress?: (update: { message?: string }) => void };
type Call = (params: Params, options?: Options) => Promise<Record<string, unknown>>;

const [url, command, ...args] = process.argv.slice(2);
const info = { name: "trial", version: "1" };
const done = [{ type: "text", text: '{"status":"done"}' }];
const job = (seconds: number): Params => ({ name: "jobs_start", arguments: { seconds, _wait: 600 } });

async function assertPollingStops(call: Call): Promise<void> {
  const polls = async () => (await call({ name: "jobs_polls", arguments: {} })).content;
  await sleep(1500);
  const before = await polls();
  await sleep(1500);
  assert.deepEqual(await polls(), before);
}

async function use(label: string, call: Call): Promise<void> {
  const heard: (string | undefined)[] = [];
  assert.deepEqual((await call(job(1), { onprogress: ({ message }) => heard.push(message) })).content, done);
  assert.match(heard[0] ?? "", /for the job/);
  await assert.rejects(call(job(600), { signal: AbortSignal.timeout(500) }));
  await assertPollingStops(call);
  console.log(`ok  TypeScript ${label}: progress, cancellation`);
}

for (const transport of ["stdio", "http"]) {
  const connection = () =>
    transport === "http" ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command, args });

  const old = new ClientV1(info);
  await old.connect(transport === "http" ? new HttpV1(new URL(url)) : new StdioV1({ command, args }));
  await use(`SDK 1, ${transport}`, (params, options) => old.callTool(params, undefined, options));
  await old.close();

  for (const mode of ["legacy", "auto"] as const) {
    const client = new Client(info, { versionNegotiation: { mode } });
    await client.connect(connection());
    const label = `SDK 2, ${transport}, ${client.getNegotiatedProtocolVersion()}`;
    await use(label, (params, options) => client.callTool(params, options));
    await client.close();
  }

  const tasks = new TasksClientExtension();
  const client = new Client(info, { versionNegotiation: { mode: "auto" }, extensions: [tasks] });
  await client.connect(connection());
  assert.equal((await tasks.callTool(job(0))).kind, "result");
  const [slow, endless] = await Promise.all([tasks.callTool(job(3)), tasks.callTool(job(600))]);
  assert(slow.kind === "task" && endless.kind === "task");
  const ended = await tasks.waitFor(slow.task.taskId);
  assert(ended.status === "completed");
  assert.deepEqual(ended.result.content, done);
  await tasks.cancel(endless.task.taskId);
  assert.equal((await tasks.waitFor(endless.task.taskId)).status, "cancelled");
  await assertPollingStops((params) => client.callTool(params));
  await client.close();
  console.log(`ok  TypeScript SDK 2, ${transport}: tasks`);
}
