import { findProgram } from "@loadbearing/exec";
import { chromium, type Page } from "playwright-core";
import { expect } from "vitest";

const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Opens a `file:` page in Chromium, and fails if it complains, shows a dialog, or asks for anything but a page. */
export async function withPage(url: string, work: (page: Page) => Promise<void>) {
  const browser = await chromium.launch({ executablePath: findProgram("chromium"), args: OFFLINE });
  try {
    const page = await browser.newPage({ colorScheme: "light", viewport: { width: 1200, height: 800 } });
    const trouble: string[] = [];
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("dialog", (dialog) => {
      trouble.push(dialog.message());
      void dialog.dismiss();
    });
    await page.goto(url);
    await work(page);
    expect(trouble).toEqual([]);
  } finally {
    await browser.close();
  }
}
