import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { after, type TestContext } from "node:test";
import axe from "axe-core";
import { type BrowserContextOptions, chromium, type Frame, type Page } from "playwright-core";

export const MCPGEN = resolve(process.env.MCPGEN ?? "../target/debug/mcpgen");
export const SPEC = "tests/shop.yaml";
export const MARKUP = "<img src=x onerror=alert(1)>";
export const PHONE = { viewport: { width: 360, height: 640 } };

const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** A page whose test fails if it throws, opens a dialog or asks the network for anything. */
export async function newPage(t: TestContext, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ ...options, offline: true });
  const faults: string[] = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("request", (request) => /^https?:/.test(request.url()) && faults.push(request.url()));
  t.after(async () => {
    // With SCREENSHOTS naming a folder, each test leaves a picture of its end there.
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${t.name.replace(/\W+/g, "-")}.png` });
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** Fails on a serious finding of axe-core, and on a page that is wider than its window. */
export async function assertAccessible(frame: Page | Frame): Promise<void> {
  await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate<axe.AxeResults>("axe.run()");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const places = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(places, []);
  assert.ok(await frame.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}
