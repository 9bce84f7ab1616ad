# shellcheck shell=bash
# The linters of the scripts that run in pages, and Playwright for the benchmark. Sourced after
# common.sh.

need node nodejs
need npm npm

javascript_tools=(eslint@9.39.1 @eslint/js@9.39.1 typescript@5.9.3 @types/node@18.19.130)
# The newest Playwright needs Node 20, and Debian 12 has 18.
if node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
  javascript_tools+=(playwright-core@1.66.1)
else
  javascript_tools+=(playwright-core@1.56.1)
fi
if [ "$(cat "$TOOLS/javascript/installed" 2>/dev/null)" != "${javascript_tools[*]}" ]; then
  echo "Installing with npm: ${javascript_tools[*]}"
  npm install --silent --no-audit --no-fund --prefix "$TOOLS/javascript" "${javascript_tools[@]}"
  echo "${javascript_tools[*]}" >"$TOOLS/javascript/installed"
fi

lint_javascript() {
  local bin=$TOOLS/javascript/node_modules/.bin
  "$bin/tsc" --project config/lint/tsconfig.page.json
  "$bin/tsc" --project config/lint/tsconfig.node.json
  "$bin/eslint" --config config/lint/eslint.config.cjs --max-warnings 0 src fixtures benches packaging
}
