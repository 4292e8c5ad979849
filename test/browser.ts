import { join } from "node:path";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.ts";
import type { Runtime } from "./runtime.ts";

export const DESKTOP = { width: 1360, height: 850 };
export const PHONE = { width: 390, height: 800 };

/** A test file shares one. */
let browser: Promise<Browser> | undefined;

afterAll(async () => (await browser)?.close());

export interface PageOptions extends BrowserContextOptions {
  /** Sent as the bearer token. The operator's by default; null for someone who is signed out. */
  token?: string | null;
  /** Console errors that the test causes on purpose, such as `/status of 404/`. */
  allow?: RegExp[];
  /** Runs before the first request, to set routes or listeners. */
  prepare?(page: Page): unknown;
}

/**
 * Opens `path`, such as `/app/runs`, as a person with a browser of their own. The page closes when the test ends, and
 * the test then fails if there was a console error, an uncaught exception or a breach of the content security policy.
 */
export async function openPage(app: Pick<Runtime, "url" | "token">, path: string, options: PageOptions = {}) {
  const { token = app.token, allow = [], prepare, ...settings } = options;
  // No page lives long enough to repay the optimizing compilers.
  browser ??= launchChromium(["--js-flags=--max-opt=1"]);
  const context = await (await browser).newContext({
    baseURL: app.url,
    viewport: DESKTOP,
    locale: "en-US",
    timezoneId: "UTC",
    reducedMotion: "reduce",
    extraHTTPHeaders: token ? { authorization: `Bearer ${token}` } : {},
    ...settings,
  });
  context.setDefaultTimeout(20_000);
  const faults: string[] = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack ?? fault.error().message));
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  // A breach that the script catches, such as a refused `eval`, never reaches the console by itself.
  await context.addInitScript(`addEventListener("securitypolicyviolation", (event) =>
    console.error("Policy breach:", event.violatedDirective, event.blockedURI, event.sourceFile))`);
  onTestFinished(async () => {
    const unexpected = faults.filter((fault) => !allow.some((pattern) => pattern.test(fault)));
    await Promise.all(context.pages().map((page) => page.unrouteAll({ behavior: "ignoreErrors" })));
    await context.close();
    expect(unexpected, "errors in the browser").toEqual([]);
  });
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(path);
  return page;
}

/** Polls an element's text: `await textOf(heading).toContain("Done")`. */
export function textOf(locator: Locator) {
  return expect.poll(() => locator.innerText());
}

/** The compressed size of the scripts that the page has loaded since it was last opened. */
export async function scriptBytes(page: Page): Promise<number> {
  const loaded = await page.evaluate<string[]>('performance.getEntriesByType("resource").map(({ name }) => name)');
  const scripts = [...new Set(loaded)].filter((url) => url.endsWith(".js"));
  const sizes = await Promise.all(scripts.map(async (url) => gzipSync(await (await fetch(url)).bytes()).length));
  return sizes.reduce((sum, size) => sum + size);
}

/** Lets layout, transitions and fonts come to rest. */
async function settle(page: Page) {
  await page.evaluate(`(async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const finite = document.getAnimations().filter(({ effect }) => effect.getComputedTiming().endTime < Infinity);
    await Promise.allSettled([document.fonts.ready, ...finite.map(({ finished }) => finished)]);
  })()`);
}

/** Fails on any serious or critical fault that axe finds in the page as it stands, in either theme. */
export async function expectAccessible(page: Page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    // Only colour differs between the themes.
    const rules = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
    const { violations } = await page.evaluate<axe.AxeResults>(
      `axe.run(${JSON.stringify({ resultTypes: ["violations"], preload: false, ...rules })})`,
    );
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect(serious, `accessibility faults in the ${colorScheme} theme`).toEqual([]);
  }
}

/** Saves `<name>-light.png`, `-dark.png` and `-phone.png` in the folder that `WEFT_SCREENSHOTS` names, if it is set. */
export async function screenshots(page: Page, name: string) {
  const folder = process.env.WEFT_SCREENSHOTS;
  if (!folder) return;
  const viewport = page.viewportSize() ?? DESKTOP;
  const looks = [
    ["light", "light", DESKTOP],
    ["dark", "dark", DESKTOP],
    ["phone", "light", PHONE],
  ] as const;
  for (const [look, colorScheme, size] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    await settle(page);
    await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
  }
  await page.setViewportSize(viewport);
}
