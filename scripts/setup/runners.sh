# shellcheck shell=bash
# The real test runners that the gate tests drive. Sourced after common.sh.

need python3 python3
need go golang-go
need node nodejs
need npm npm
need flake8 flake8
need mypy mypy
need make make
need cmake cmake
need meson meson
need rake rake
need bundle ruby-bundler
need rspec ruby-rspec

# These versions still run on Node 18, which Debian 12 has.
node_runners=(turbo@2.11.14 jest@29.7.0 vitest@3.2.4 vite@6.4.1 mocha@11.7.5 pnpm@10.20.0)
python_runners=(django==5.2.7 pre-commit==4.3.0 pytest==8.4.2 pytest-cov==7.0.0 setuptools==80.9.0 uv==0.9.7)
export PATH="$TOOLS/python/bin:$TOOLS/runners/node_modules/.bin:$PATH"
if [ "$(cat "$TOOLS/runners/installed" 2>/dev/null)" != "${node_runners[*]}" ]; then
  echo "Installing with npm: ${node_runners[*]}"
  npm install --silent --no-audit --no-fund --prefix "$TOOLS/runners" "${node_runners[@]}"
  echo "${node_runners[*]}" >"$TOOLS/runners/installed"
fi
if [ "$(cat "$TOOLS/python/installed" 2>/dev/null)" != "${python_runners[*]}" ]; then
  echo "Installing with pip: ${python_runners[*]}"
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  python3 -m venv "$TOOLS/python"
  "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check "${python_runners[@]}"
  echo "${python_runners[*]}" >"$TOOLS/python/installed"
fi

lint_gate_fixtures() {
  flake8 fixtures/gates/python
  mypy --strict --ignore-missing-imports --allow-untyped-decorators --cache-dir "$TOOLS/mypy" \
    fixtures/gates/python
  (cd fixtures/gates/go && go vet . && test -z "$(gofmt -l .)")
  node --check fixtures/gates/node/shop.test.mjs
}
