import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, type TestContext, test } from "node:test";
import { type CallToolRequest, type CallToolResult, Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { buildSync } from "esbuild";
import type { BrowserContextOptions } from "playwright-core";
import { assertAccessible, MARKUP, MCPGEN, newPage, PHONE, SPEC } from "./support";

type Call = CallToolRequest["params"];

const mock = spawn(MCPGEN, ["mock", SPEC, "--http", "127.0.0.1:0", "--items", "1500", "--quiet"]);
after(() => mock.kill());
const [url] = await once(createInterface(mock.stdout), "line");

const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
const client = new Client({ name: "test", version: "1" }, { capabilities: { extensions } });
const args = ["serve", SPEC, "--apps", "--base-url", url];
await client.connect(new StdioClientTransport({ command: MCPGEN, args, stderr: "ignore" }));
after(() => client.close());

const { tools } = await client.listTools();
const meta = tools.find(({ name }) => name === "shop_list_products")?._meta;
const { contents } = await client.readResource({
  uri: (meta as { ui: { resourceUri: string } }).ui.resourceUri,
});
const { text: html } = contents[0] as { text: string };
const host = buildSync({ entryPoints: ["tests/host.ts"], bundle: true, write: false });

const callTool = (call: Call) => client.callTool(call);
const list = (per_page: number): Call => ({ name: "shop_list_products", arguments: { per_page } });
const text = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

async function open(t: TestContext, options: BrowserContextOptions = {}, onCall = callTool) {
  const page = await newPage(t, { viewport: { width: 760, height: 600 }, ...options });
  await page.exposeFunction("callTool", onCall);
  await page.addScriptTag({ content: host.outputFiles[0]?.text });
  await page.evaluate((html) => window.start(html), html);
  const app = page.frames()[1];
  assert.ok(app);
  const send = (result: CallToolResult) =>
    page.evaluate((json) => window.bridge.sendToolResult(JSON.parse(json)), JSON.stringify(result));
  return { page, app, send };
}

test("a list is a table with the schema's columns, and markup in it is text", async (t) => {
  const { app, send } = await open(t);
  await app.getByText("Waiting for the API").waitFor();
  await assertAccessible(app);
  await send(await callTool(list(8)));
  await app.getByRole("heading", { name: "List products" }).waitFor();
  const columns = await app.getByRole("columnheader").allTextContents();
  assert.deepEqual(columns, ["id", "name", "status", "price", "note", "size"]);
  assert.equal(await app.getByText(MARKUP).count(), 8);
  assert.equal(await app.locator("img").count(), 0);
  await assertAccessible(app);
});

test("a list past the model's budget is whole, and few rows are drawn", async (t) => {
  const { page, app, send } = await open(t);
  await send(await callTool(list(1500)));
  await app.getByText("1,500 items").waitFor();
  assert.ok((await app.getByRole("row").count()) < 50);
  await app.getByRole("grid").focus();
  await page.keyboard.press("End");
  await app.getByText("Lamp-1500").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("lamp-777");
  await app.getByText("1 of 1,500 items").waitFor();
  await app.getByRole("gridcell", { name: "Lamp-777" }).waitFor();
  await page.keyboard.type("x");
  await app.getByText("Nothing matches").waitFor();
});

test("the keyboard sorts, opens a row and comes back to it", async (t) => {
  const { page, app, send } = await open(t);
  await send(await callTool(list(100)));
  await app.getByRole("searchbox").focus();
  const press = async (keys: string) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await press("Tab Tab Enter Enter Shift+Tab PageDown PageDown ArrowDown Enter");
  await app.getByRole("heading", { name: "Lamp-79" }).waitFor();
  await assertAccessible(app);
  await press("Escape ArrowUp Enter");
  await app.getByRole("heading", { name: "Lamp-80" }).waitFor();
});

test("further pages come on demand, until the last", async (t) => {
  const { app, send } = await open(t);
  await send(await callTool(list(600)));
  await app.getByRole("button", { name: "Load more" }).click();
  await app.getByText("1,200 items").waitFor();
  await app.getByRole("button", { name: "Load more" }).click();
  await app.getByText("Loaded 300 more items").waitFor();
  assert.equal(await app.getByRole("button", { name: "Load more" }).count(), 0);
});

test("a page that fails gives a toast and loses nothing", async (t) => {
  const failure = { ...text('{"error":{"message":"Slow down"}}'), isError: true };
  const { app, send } = await open(t, {}, async () => failure);
  await send(await callTool(list(5)));
  await app.getByRole("button", { name: "Load more" }).click();
  await app.getByText("The next page did not load: Slow down").waitFor();
  await app.getByText("5 items").waitFor();
  await assertAccessible(app);
});

test("an object is a detail view, in the host's theme, on a phone", async (t) => {
  const { page, app, send } = await open(t, PHONE);
  await page.evaluate(() => window.bridge.setHostContext({ theme: "dark" }));
  await send(await callTool({ name: "shop_get_product", arguments: { product_id: 2 } }));
  await app.getByText("1 field").click();
  await app.getByText("height").waitFor();
  const background = await app.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(background, "rgb(20, 23, 28)");
  await assertAccessible(app);
  await send(await callTool(list(8)));
  await app.getByRole("grid").waitFor();
  await assertAccessible(app);
});

test("empty, failed, exact and broken results each say so", async (t) => {
  const { app, send } = await open(t);
  await send(text("[]"));
  await app.getByText("No items").waitFor();
  await send(await callTool({ name: "shop_get_product", arguments: {} }));
  await app.getByRole("alert").getByText("product_id").waitFor();
  await assertAccessible(app);
  await send({ ...text("[1]"), _meta: { "mcpgen/view": { title: "No fields" } } });
  await app.getByText("This could not be shown").waitFor();
  await send(text('{"id": 9007199254740993}'));
  await app.getByText("9007199254740993").waitFor();
});
