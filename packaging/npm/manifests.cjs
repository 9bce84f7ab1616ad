// Writes the manifests of the two npm packages. Usage: node manifests.cjs FOLDER RUST_TARGET < cargo's metadata

const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

/** @type {Record<string, {os: string, cpu: string, libc?: string[]}>} */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: ["glibc"] },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: ["glibc"] },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
};

const [folder, target] = process.argv.slice(2);
const platform = PLATFORMS[target];
if (!platform) {
  console.error(`error: no npm package is defined for ${target}. Add it to ${__filename}`);
  process.exit(1);
}
const { version, description, license, keywords } = JSON.parse(readFileSync(0, "utf8")).packages[0];
const nameOf = (/** @type {{os: string, cpu: string}} */ { os, cpu }) => `harness-verify-${os}-${cpu}`;

const manifests = {
  launcher: {
    name: "harness-verify",
    version,
    description,
    license,
    keywords,
    bin: { harness: "harness.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(Object.values(PLATFORMS).map((each) => [nameOf(each), version])),
  },
  binary: {
    name: nameOf(platform),
    version,
    description: `The harness binary for ${target}. Install harness-verify, which depends on it.`,
    license,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.libc,
    // Yarn would otherwise keep the binary inside a zip file, where it can't run.
    preferUnplugged: true,
  },
};
for (const [name, manifest] of Object.entries(manifests)) {
  writeFileSync(join(folder, name, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}
