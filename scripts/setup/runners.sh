# shellcheck shell=bash
# The real test runners that the gate tests drive. Sourced after common.sh.

need pytest python3-pytest
need go golang-go
need node nodejs
need npm npm
need flake8 flake8
need mypy mypy

export PATH="$PATH:$TOOLS/runners/node_modules/.bin"
if ! have turbo; then
  echo "Installing with npm: turbo"
  npm install --silent --no-audit --no-fund --prefix "$TOOLS/runners" turbo@2.11.14
fi

lint_gate_fixtures() {
  flake8 fixtures/gates/python
  mypy --strict --ignore-missing-imports --allow-untyped-decorators --cache-dir "$TOOLS/mypy" \
    fixtures/gates/python
  (cd fixtures/gates/go && go vet . && test -z "$(gofmt -l .)")
  node --check fixtures/gates/node/shop.test.mjs
}
