#!/usr/bin/env node
// Runs the binary from the optional package for this platform.

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const COULD_NOT_RUN = 3;

/** @param {string} cause @param {string} hint @returns {never} */
function refuse(cause, hint) {
  console.error(`error: ${cause}\n hint: ${hint}`);
  process.exit(COULD_NOT_RUN);
}

/** @returns {string} */
function findBinary() {
  const name = `harness-verify-${process.platform}-${process.arch}`;
  const { optionalDependencies } = JSON.parse(readFileSync(join(__dirname, "package.json"), "utf8"));
  if (!(name in optionalDependencies)) {
    refuse(`harness has no binary for ${process.platform} on ${process.arch}`, "use Linux or macOS, on x86-64 or 64-bit Arm");
  }
  try {
    return require.resolve(`${name}/harness`);
  } catch {
    refuse(
      `the package ${name}, which holds the binary, is not installed`,
      "install harness-verify again without --omit=optional; on Alpine, build harness from source",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// harness records an interrupted run, and ends what it started, only if the signal reaches it.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => refuse(`cannot start harness: ${error.message}`, "install harness-verify again"));
child.on("exit", (code, signal) => process.exit(signal ? 128 + signals[signal] : (code ?? COULD_NOT_RUN)));
