import assert from "node:assert/strict";
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { assertAccessible, MARKUP, MCPGEN, newPage, PHONE, SPEC } from "./support";

const folder = mkdtempSync(join(tmpdir(), "mcpgen-ui-"));
after(() => rmSync(folder, { recursive: true }));

function report(...input: string[]): string {
  const out = mkdtempSync(join(folder, "it's out-"));
  execFileSync(MCPGEN, ["generate", ...input, "--emit", "json,html", "-o", out], { stdio: "pipe" });
  return pathToFileURL(join(out, "report.html")).href;
}

function specOf(name: string, paths: object): string {
  const file = join(folder, `${name}.json`);
  writeFileSync(
    file,
    JSON.stringify({ openapi: "3.1.0", info: { title: name, version: "1" }, paths }),
  );
  return file;
}

const NOTHING = { responses: { 204: { description: "Nothing" } } };

const shop = report(SPEC);

const LOOKS = { light: {}, dark: { colorScheme: "dark" }, narrow: PHONE } as const;
for (const [look, options] of Object.entries(LOOKS)) {
  test(`every tab is accessible when ${look}`, async (t) => {
    const page = await newPage(t, options);
    await page.goto(shop);
    const tabs = { Overview: "Services", Tools: "Arguments", Diagnostics: /-/, Graph: "Needs" };
    for (const [tab, heading] of Object.entries(tabs)) {
      await page.getByRole("navigation").getByText(tab).click();
      await page.getByRole("main").getByRole("heading", { name: heading }).waitFor();
      await assertAccessible(page);
    }
  });
}

test("the overview has the totals and the cost of each mode", async (t) => {
  const page = await newPage(t);
  await page.goto(shop);
  assert.match(await page.getByRole("main").innerText(), /tools\s+4\s+skipped\s+1/);
  for (const mode of ["tools", "grouped", "search"])
    await page.getByText(`--mode ${mode}`).waitFor();
});

test("markup in a spec is text", async (t) => {
  const page = await newPage(t);
  await page.goto(`${shop}#tools=shop_list_products`);
  await page.getByText("<b>all</b>").waitFor();
  await page.getByRole("navigation").getByText("Diagnostics").click();
  await page.getByRole("article").getByText("<i>Missing").waitFor();
  await page.goto(`${shop}#tools=shop_create_product`);
  await page.getByRole("article").getByText(MARKUP).waitFor();
  assert.equal(await page.locator("img, b, i").count(), 0);
});

test("a search leads to a tool's schema and example", async (t) => {
  const page = await newPage(t);
  await page.goto(`${shop}#tools`);
  await page.getByRole("searchbox").fill("post product");
  await page.getByText("1 of 4 tools").waitFor();
  await page.getByRole("grid").press("Enter");
  assert.ok(page.url().endsWith("#tools=shop_create_product"));
  await page.getByText("1 field").click();
  await page.getByText("In millimetres.").waitFor();
  await page.getByText('"name": "Lamp"').waitFor();
});

test("with thousands of tools, the catalog and the graph draw a few at a time", async (t) => {
  const parameters = [{ name: "org", in: "path", required: true, schema: { type: "string" } }];
  const below = Array.from({ length: 3000 }, (_, at) => `/orgs/{org}/part${at}-items`);
  const paths = ["/orgs/{org}", ...below].map((path) => [path, { parameters, get: NOTHING }]);
  const spec = specOf("big", Object.fromEntries(paths));

  const page = await newPage(t);
  await page.goto(`${report(spec)}#tools`);
  await page.getByRole("grid").press("End");
  await page.getByRole("grid").press("Enter");
  await page.getByRole("article").getByText("/orgs/{org}/part2999-items").first().waitFor();
  assert.ok((await page.getByRole("row").count()) < 60);

  await page.getByRole("link", { name: "in the graph" }).click();
  await page.getByRole("region", { name: "Needs" }).getByRole("link").click();
  const neededBy = page.getByRole("region", { name: "Needed by" });
  await neededBy.getByRole("button", { name: "Next" }).click();
  await neededBy.getByText("9–16 of 3000").waitFor();
  await neededBy.getByRole("button", { name: "Previous" }).click();
  await neededBy.getByText("1–8 of 3000").waitFor();
  assert.equal(await neededBy.getByRole("link").count(), 8);
});

const configured = report("--config", "tests/rules.toml");

test("the overview says where calls go, what they need and which mode is the default", async (t) => {
  const page = await newPage(t, PHONE);
  await page.goto(configured);
  const text = await page.getByRole("main").innerText();
  assert.match(text, /--mode tools default\s+Lists every operation/);
  assert.match(text, /Base URL\s+http:\/\/127.0.0.1:9\/v1/);
  assert.match(text, /SHOP_\w+ secret/);
  assert.match(text, /Redacted\s+\*email\*/);
  await assertAccessible(page);
});

test("a workflow shows its steps, and a tool its rules", async (t) => {
  const page = await newPage(t);
  await page.goto(configured);
  await page.getByRole("link", { name: "shop_order_by_email" }).click();
  await page.getByText(/On success: go to \w+ if /).waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "shop_create_order" }).click();
  await page.getByText("The user is asked before each call.").waitFor();
  await page.getByText("Taken out of replies: *email*").waitFor();
  await page.getByRole("searchbox").fill("hidden");
  await page.getByText("no call can set them: limit").waitFor();
});

test("the graph gives an order of creation", async (t) => {
  const page = await newPage(t);
  await page.goto(`${configured}#graph=shop.orders.refunds`);
  const order = await page.getByRole("region", { name: "Order of creation" }).innerText();
  assert.match(order, /shop_create_customer.*shop_create_order.*shop_create_refund$/s);
});

test("the filter ranks plain words, and puts what it opens in the URL", async (t) => {
  const page = await newPage(t);
  await page.goto(`${configured}#tools=shop_list_products`);
  const filter = page.getByRole("searchbox");
  const requests = {
    "register a new buyer": "shop_create_customer",
    "place an order": "shop_create_order",
    shop_get_order: "shop_get_order",
  };
  for (const [request, tool] of Object.entries(requests)) {
    await filter.fill(request);
    await page.getByRole("heading", { name: tool }).waitFor();
    assert.ok(page.url().endsWith(`#tools=${tool}`));
  }
  await filter.press("ArrowDown");
  assert.equal(await page.locator("table:focus").count(), 1);
  await filter.press("Enter");
  assert.equal(await page.locator(".pane:focus").count(), 1);
});

test("a dead link says so", async (t) => {
  const page = await newPage(t);
  await page.goto(`${shop}#tools=shop_gone`);
  await page.getByRole("alert").getByText("no tool “shop_gone”").waitFor();
  assert.equal(await page.getByRole("article").count(), 0);
});

test("the copied command runs in another folder", async (t) => {
  const page = await newPage(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(`${shop}#tools=shop_create_product`);
  await page.getByRole("button", { name: "Copy as a command" }).click();
  await page.getByText("Copied the command").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const dry = `${command.replace("mcpgen", '"$MCPGEN"')} --dry-run --base-url http://127.0.0.1:9`;
  const request = execSync(dry, { cwd: folder, env: { ...process.env, MCPGEN }, encoding: "utf8" });
  assert.match(request, /POST .*\/products.*Lamp/s);
});

test("after a failed run, the tools are marked as old and the error has its place", async (t) => {
  const spec = specOf("pets", { "/pets": { get: NOTHING } });
  const url = report(spec);
  writeFileSync(spec, '{"openapi": "3.1.0",\n"paths": {');
  spawnSync(MCPGEN, ["generate", spec, "--emit", "json,html", "-o", dirname(fileURLToPath(url))]);
  const page = await newPage(t);
  await page.goto(`${url}#tools`);
  await page.getByRole("alert").getByText("The tools of pets are from an earlier run").waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "failed with 1 error" }).click();
  await page
    .getByRole("grid")
    .getByRole("gridcell", { name: /^pets.json line \d/ })
    .waitFor();
});

test("arguments show bounds, a map's values, choices, cuts and Markdown", async (t) => {
  const kind = (name: string) => ({ properties: { kind: { const: name } } });
  const properties = {
    age: { type: "integer", minimum: 1, maximum: 30, description: "In **years** ![a](//a.test/a)" },
    tag: { type: "string", pattern: "^[a-z]+$" },
    scores: { type: "object", additionalProperties: { type: "number", minimum: 0 } },
    home: { oneOf: [kind("cage"), { title: "A glass tank", ...kind("tank") }] },
    deep: { properties: { a: { properties: { b: { properties: { c: kind("d") } } } } } },
  };
  const requestBody = { content: { "application/json": { schema: { properties } } } };
  const spec = specOf("zoo", { "/pets": { post: { ...NOTHING, requestBody } } });
  const page = await newPage(t);
  await page.goto(`${report(spec, "--max-schema-depth", "5")}#tools`);
  await page.getByText("2 choices").click();
  const texts = ["≥ 1, ≤ 30", "matches ^[a-z]+$", "map of number · each: ≥ 0", "choice 1: cage"];
  for (const text of [...texts, "A glass tank", "A part marked [cut]"])
    await page.getByText(text).waitFor();
  assert.equal(await page.getByRole("strong").innerText(), "years");
  assert.equal(await page.locator("img").count(), 0);
});

test("a phone shows the whole of the longest name", async (t) => {
  const operationId = "x".repeat(59);
  const page = await newPage(t, PHONE);
  await page.goto(
    `${report(specOf("long", { "/a": { get: { ...NOTHING, operationId } } }))}#tools`,
  );
  const name = page.getByRole("grid").getByText(`long_${operationId}`);
  const isWhole = (it: Element) =>
    it.scrollHeight <= it.clientHeight && it.getBoundingClientRect().right <= innerWidth - 20;
  assert.ok(await name.evaluate(isWhole));
});
