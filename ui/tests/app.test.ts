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

test("a page that fails says so and loses nothing", async (t) => {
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

const NEXT = { name: "next", arguments: {} };
const ids = (from: number, to: number) =>
  JSON.stringify(Array.from({ length: to - from }, (_, at) => ({ id: from + at })));

/** A result with this view, and with these notes after its body. */
function made(body: string, view: object = {}, notes?: object): CallToolResult {
  const blocks = [body, ...(notes ? [JSON.stringify(notes)] : [])];
  const _meta = { "mcpgen/view": { title: "Things", fields: [], ...view } };
  return { content: blocks.map((text) => ({ type: "text", text })), _meta };
}

test("a list that was cut, or whose pages cannot be reached, says so", async (t) => {
  const { app, send } = await open(t);
  await send(made(ids(0, 3), { next: NEXT }, { cut: "Cut to 3 of the 250 items. For the rest…" }));
  await app.getByText("This is only a part. Cut to 3 of the 250 items.").waitFor();
  assert.equal(await app.getByRole("button", { name: "Load more" }).count(), 0);
  await assertAccessible(app);
  await send(made(ids(0, 4), {}, { more: "The next page is on another origin." }));
  await app.getByText("4 items").waitFor();
  await app.getByText("There may be more pages").waitFor();
});

test("a selection past the model's budget is whole too", async (t) => {
  const { app, send } = await open(t);
  await send(await callTool({ ...list(1500), arguments: { per_page: 1500, _select: "data" } }));
  await app.getByText("1,500 items").waitFor();
});

test("paging ends at a repeated or empty page, and a failed one removes no row", async (t) => {
  const restarts = { next: NEXT, restarts: true };
  const answers = [
    made(ids(0, 2), { next: NEXT }),
    made('{"data": null}', { list: ["data"] }),
    made(ids(0, 1), restarts, { more: "Page 2 failed: 503." }),
    made(ids(0, 4)),
  ];
  const { app, send } = await open(t, PHONE, async () => answers.shift() as CallToolResult);
  const loadMore = async (expected: string) => {
    await app.getByRole("button", { name: "Load more" }).click();
    await app.getByText(expected).waitFor();
  };
  await send(made(ids(0, 2), { next: NEXT }));
  await loadMore("The API gave the same page again.");
  await app.getByText("2 items").waitFor();
  await send(made(ids(0, 2), { next: NEXT }));
  await loadMore("There are no more");
  await app.waitForFunction(() => document.activeElement?.tagName === "TABLE");
  await send(made(ids(0, 2), restarts));
  await loadMore("Page 2 failed");
  await app.getByText("2 items").waitFor();
  await loadMore("Loaded 2 more items");
});

test("numbers are shown, found and sorted as they are written", async (t) => {
  const { app, send } = await open(t);
  const rows = [
    '{"price": 99999999999999.99, "rate": "10.5", "id": 12345678901234567891}',
    '{"price": 19.90, "rate": "10.05"}',
    '{"price": 5, "rate": "10.25"}',
  ];
  await send(made(`[${rows}]`));
  await app.getByRole("button", { name: "rate" }).click();
  const prices = await app.locator("td:first-child").allTextContents();
  assert.deepEqual(prices, ["19.90", "5", "99999999999999.99"]);
  const id = app.getByRole("gridcell", { name: "12345678901234567891" });
  assert.ok(await id.evaluate((cell) => cell.scrollWidth <= cell.clientWidth));
  await app.getByRole("searchbox").fill("19.90");
  await app.getByText("1 of 3 items").waitFor();
});

test("a filter or a sort starts at the top, and a new column keeps the sort", async (t) => {
  const wider = made('[{"id": -1, "name": "Last"}]');
  const { page, app, send } = await open(t, {}, async () => wider);
  await send(made(ids(1, 500), { next: NEXT, fields: [{ key: "name" }] }));
  const top = (text: string) => app.locator("[aria-rowindex='2']").getByText(text, { exact: true });
  await app.getByRole("grid").press("End");
  await app.getByRole("searchbox").fill("nothing");
  await app.getByText("Nothing matches").waitFor();
  await app.getByRole("searchbox").fill("");
  await top("1").waitFor();
  await app.getByRole("grid").focus();
  await page.keyboard.press("End");
  await app.getByRole("button", { name: "id" }).click();
  await app.getByRole("button", { name: "Load more" }).click();
  await top("Last").waitFor();
});

test("an item without a name shows its words and date, and a name comes first", async (t) => {
  const { app, send } = await open(t);
  const change = { author: { name: "A", date: "2020-02-02" }, message: "Mend it" };
  await send(made(JSON.stringify([{ change, name: "First" }])));
  await app.getByRole("gridcell", { name: "2020-02-02" }).waitFor();
  await app.getByRole("gridcell", { name: "Mend it" }).click();
  assert.deepEqual(await app.locator("dt").allTextContents(), ["name", "change"]);
});

test("a failure keeps its help, its wait and its body, and an image is shown", async (t) => {
  const { app, send } = await open(t, PHONE);
  const error = { status: 429, message: "No", help: "Ask less.", retry_after: 9, body: { a: "b" } };
  await send({ ...text(JSON.stringify({ error })), isError: true });
  await app.getByText("Ask less. Try again in 9 seconds.").waitFor();
  await app.getByText('"a": "b"').waitFor();
  await assertAccessible(app);
  const data = btoa('<svg xmlns="http://www.w3.org/2000/svg" width="900" height="90"/>');
  await send({ content: [{ type: "image", mimeType: "image/svg+xml", data }] });
  await app.waitForFunction(() => document.querySelector("img")?.naturalWidth === 900);
  await assertAccessible(app);
});
