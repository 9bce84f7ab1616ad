// Plain screenshots, one by one, each in a fresh context: node screenshots.cjs FOLDER URL…

const { chromium } = require("playwright-core");

/** @param {string} folder @param {string[]} urls */
async function main(folder, urls) {
  const browser = await chromium.launch({ executablePath: process.env.HARNESS_BROWSER });
  for (const [index, url] of urls.entries()) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const page = await context.newPage();
    await page.goto(url);
    await page.screenshot({ path: `${folder}/${index}.png` });
    await context.close();
  }
  await browser.close();
}

main(process.argv[2], process.argv.slice(3));
