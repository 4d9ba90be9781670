import { chromium } from "playwright-core";
import { findProgram } from "./available.js";

export const CHROMIUM = findProgram("chromium", "chromium-browser", "google-chrome");

/** The system's browser, kept off the network. Its own sandbox cannot run as root. */
export function launchBrowser() {
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath: CHROMIUM, args, chromiumSandbox: process.getuid?.() !== 0 });
}
