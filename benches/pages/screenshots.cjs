// Plain screenshots, each in a fresh context: node screenshots.cjs FOLDER AT_ONCE URL…

const { chromium } = require("playwright-core");

/** @param {string} folder @param {number} atOnce @param {string[]} urls */
async function main(folder, atOnce, urls) {
  const browser = await chromium.launch({ executablePath: process.env.HARNESS_BROWSER });
  const waiting = urls.entries();
  const work = async () => {
    for (const [index, url] of waiting) {
      const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
      const page = await context.newPage();
      await page.goto(url);
      await page.screenshot({ path: `${folder}/${index}.png` });
      await context.close();
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  await browser.close();
}

main(process.argv[2], Number(process.argv[3]), process.argv.slice(4));
