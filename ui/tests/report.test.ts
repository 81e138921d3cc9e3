import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible, MARKUP, MCPGEN, newPage, PHONE, SPEC } from "./support";

const folder = mkdtempSync(join(tmpdir(), "mcpgen-ui-"));
after(() => rmSync(folder, { recursive: true }));

function report(spec: string): string {
  const out = mkdtempSync(join(folder, "out-"));
  execFileSync(MCPGEN, ["generate", spec, "--emit", "html", "-o", out], { stdio: "pipe" });
  return pathToFileURL(join(out, "report.html")).href;
}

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
  const get = { responses: { 204: { description: "Nothing" } } };
  const below = Array.from({ length: 3000 }, (_, at) => `/orgs/{org}/part${at}-items`);
  const paths = ["/orgs/{org}", ...below].map((path) => [path, { parameters, get }]);
  const spec = join(folder, "big.json");
  const info = { title: "Big", version: "1" };
  writeFileSync(spec, JSON.stringify({ openapi: "3.1.0", info, paths: Object.fromEntries(paths) }));

  const page = await newPage(t);
  await page.goto(`${report(spec)}#tools`);
  await page.getByRole("grid").press("End");
  await page.getByRole("grid").press("Enter");
  await page.getByRole("article").getByText("/orgs/{org}/part2999-items").first().waitFor();
  assert.ok((await page.getByRole("row").count()) < 60);

  await page.getByRole("link", { name: "in the graph" }).click();
  await page.getByRole("region", { name: "Needs" }).getByRole("link").click();
  const neededBy = page.getByRole("region", { name: "Needed by" });
  await neededBy.getByRole("button", { name: "1–8 of 3000" }).click();
  await neededBy.getByRole("button", { name: "9–16 of 3000" }).waitFor();
  assert.equal(await neededBy.getByRole("link").count(), 8);
});
