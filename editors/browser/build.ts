// Makes dist/chrome and dist/firefox in this folder, which differ only in their manifests.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import product from "../../package.json" with { type: "json" };
import { buildPages } from "../pages.ts";

const here = (...parts: string[]): string => join(import.meta.dirname, ...parts);
const icons = { 32: "icon-32.png", 128: "icon-128.png" };

const SHARED = {
  manifest_version: 3,
  name: "Weft tasks",
  version: product.version,
  description: "Counts the questions that Weft programs have for you, tells you of new ones, and takes your answers.",
  icons,
  action: { default_popup: "popup.html", default_icon: icons },
  options_ui: { page: "settings.html", open_in_tab: true },
  permissions: ["alarms", "notifications", "storage"],
  host_permissions: ["http://localhost/*", "http://127.0.0.1/*"],
  // Only the one host that a person names is ever asked for.
  optional_host_permissions: ["https://*/*"],
  // Firefox's own policy would turn weft dev's http into https.
  content_security_policy: { extension_pages: "script-src 'self'; object-src 'none'" },
};

const BROWSERS = {
  chrome: { minimum_chrome_version: "126", background: { service_worker: "background.js", type: "module" } },
  firefox: {
    background: { scripts: ["background.js"], type: "module" },
    browser_specific_settings: { gecko: { id: "tasks@weft-edge", strict_min_version: "128.0" } },
  },
};

await buildPages(here(), [here("popup.html"), here("background.ts")], here("dist/chrome"));
cpSync(here("dist/chrome/popup.html"), here("dist/chrome/settings.html"));
rmSync(here("dist/firefox"), { recursive: true, force: true });
cpSync(here("dist/chrome"), here("dist/firefox"), { recursive: true });
for (const [browser, own] of Object.entries(BROWSERS)) {
  writeFileSync(here("dist", browser, "manifest.json"), JSON.stringify({ ...SHARED, ...own }, null, 2));
  console.log(`Made ${relative("", here("dist", browser))}`);
}
