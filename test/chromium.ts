import { execFileSync } from "node:child_process";
import { type Browser, chromium } from "playwright-core";

const WHOLE = ["chromium", "chromium-browser", "google-chrome"];

/** The first of these programs that the system has, unless `CHROMIUM` names one. */
export function chromiumPath(names = WHOLE): string {
  const find = names.map((name) => `command -v ${name}`).join(" || ");
  return process.env.CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
}

/** The whole browser draws its toolbar for each new context, even unseen, at a second of CPU. The shell has none. */
export function launchChromium(flags: string[] = []): Promise<Browser> {
  // The shell would space letters as no desktop does.
  const args = ["--font-render-hinting=none", ...flags];
  return chromium.launch({ executablePath: chromiumPath(["chromium-headless-shell", ...WHOLE]), args });
}
