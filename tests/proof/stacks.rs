//! Small projects on real runners, as shell scripts. In each, `rate` writes the source with a number,
//! and `add_test NAME N` adds a test which asserts that the number is at least N.

use crate::common::{Sandbox, repository_path};

/// `environment FOLDER` makes a venv that borrows pytest, and leaves its site-packages in `$site`.
pub const PYTHON: &str = r#"
package=src/shop
rate() { mkdir -p $package; echo "RATE = $1" >$package/__init__.py; }
add_test() {
  mkdir -p tests
  cat >tests/test_$1.py <<END
import subprocess, sys
import shop
def test_$1():
    assert shop.RATE >= $2 or subprocess.call([sys.executable, "-c", "import shop; assert shop.RATE >= $2"]) == 0
END
}
environment() {
  "$TOOLS/python/bin/python" -m venv --without-pip "$1"
  site=$(echo "$1"/lib/*/site-packages)
  echo "$TOOLS"/python/lib/*/site-packages >"$site/runners.pth"
  echo 'VALUE = 1' >"$site/dependency.py"; echo 'import dependency' >conftest.py
  printf '#!%s/bin/python\nimport sys, pytest\nsys.exit(pytest.console_main())\n' "$(cd "$1"; pwd)" >"$1/bin/pytest"
  chmod +x "$1/bin/pytest"
}
install_by_pth() { echo "$PWD/src" >"$site/__editable__.shop-1.pth"; }
install_by_finder() {
  echo 'import __editable___shop_1_finder as it; it.install()' >"$site/__editable__.shop-1.pth"
  "$TOOLS/python/bin/python" >"$site/__editable___shop_1_finder.py" -c "
from setuptools.command.editable_wheel import _finder_template
print(_finder_template('shop', {'shop': '$PWD/$package'}, {}))"
}
manifest() { printf '[project]\nname = "shop"\nversion = "1"\n' >pyproject.toml; }
"#;

/// `runners FOLDER` makes a node_modules there. `$head` starts each test file, and `$from` is what it loads.
pub const NODE: &str = r#"
source=src/index.js tests=test from=../src suffix=js head=
rate() { mkdir -p ${source%/*}; echo "exports.rate = $1;" >$source; }
add_test() {
  mkdir -p $tests
  echo "$head it('$1', () => { if (!(require('$from').rate >= $2)) throw new Error('low'); });" >$tests/$1.test.$suffix
}
runners() {
  mkdir -p "$1/node_modules/.bin"
  for name in jest vitest mocha; do
    ln -s "$TOOLS/runners/node_modules/$name" "$1/node_modules/"
    ln -s "$(readlink "$TOOLS/runners/node_modules/.bin/$name")" "$1/node_modules/.bin/$name"
  done
}
manifest() { echo '{"name": "shop", "private": true}' >package.json; }
built_in() { head="const { it } = require('node:test');"; }
packages() { source=packages/core/index.js tests=packages/app/test from=@shop/core; }
workspace() {
  mkdir -p packages/{core,app}
  echo '{"name": "shop", "workspaces": ["packages/*"], "scripts": {"test": "node --test", "test:ci": "rate && node --test"}}' >package.json
  echo '{"name": "@shop/core", "version": "1.0.0", "bin": {"rate": "rate.js"}}' >packages/core/package.json
  printf '#!/usr/bin/env node\nconsole.log(require(".").rate)\n' >packages/core/rate.js; chmod +x packages/core/rate.js
  echo '{"name": "app", "version": "1.0.0", "dependencies": {"@shop/core": "'"$1"'"}}' >packages/app/package.json
}
"#;

pub const CARGO: &str = r#"
rate() { mkdir -p src; echo "pub fn rate() -> u32 { $1 * beside::ONE }" >src/lib.rs; }
add_test() { mkdir -p tests; printf '#[test] fn %s() { assert!(shop::rate() >= %s); }' $1 $2 >tests/$1.rs; }
manifest() {
  mkdir -p ../beside/src; echo 'pub const ONE: u32 = 1;' >../beside/src/lib.rs
  package='[package]\nname = "%s"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\ntest = false\n'
  printf "$package" beside >../beside/Cargo.toml
  printf "$package"'[dependencies]\nbeside.path = "../beside"\n' shop >Cargo.toml
  rate 1; cargo generate-lockfile -q --offline
}
"#;

pub const GO: &str = r#"
rate() { printf 'package shop\n\nimport "beside"\n\nconst Rate = %s * beside.One\n' $1 >shop.go; }
add_test() {
  printf 'package shop\n\nimport "testing"\n\nfunc Test_%s(t *testing.T) {\n\tif Rate < %s {\n\t\tt.Fail()\n\t}\n}\n' $1 $2 >$1_test.go
}
manifest() {
  mkdir ../beside; printf 'module beside\ngo 1.19\n' >../beside/go.mod
  printf 'package beside\n\nconst One = 1\n' >../beside/one.go
  printf 'module shop\ngo 1.19\nrequire beside v0.0.0\nreplace beside => ../beside\n' >go.mod
}
"#;

pub struct Stack {
    pub language: &'static str,
    /// It sets the variables that the language's functions read, and runs before each script.
    pub layout: &'static str,
    /// It runs once, when the source exists.
    pub install: &'static str,
    pub gate: &'static str,
    /// In their values, `@` stands for the folder that holds the project.
    pub env: &'static [(&'static str, &'static str)],
}

impl Stack {
    pub const PLAIN: Self = Self { language: PYTHON, layout: "", install: "", gate: "", env: &[] };

    /// Commits the project on main, with a rate of 1 and a test named `first`.
    pub fn create(&self) -> Sandbox {
        let mut sandbox = Sandbox::with_gate(self.gate);
        let (outside, tools) =
            (sandbox.root.parent().unwrap().to_owned(), repository_path(".tools"));
        let path = format!(
            "{0}/env/bin:{0}/node_modules/.bin:{1}/python/bin:{1}/runners/node_modules/.bin:{2}",
            outside.display(),
            tools.display(),
            std::env::var("PATH").unwrap()
        );
        sandbox.set_env("PATH", path);
        sandbox.set_env("TOOLS", tools);
        sandbox.set_env("GOCACHE", repository_path("target/tmp/go-cache"));
        sandbox.set_env("npm_config_update_notifier", "false");
        for (name, value) in self.env {
            sandbox.set_env(name, value.replace('@', outside.to_str().unwrap()));
        }
        sandbox
            .write("harness.toml", format!("stable_passes = 1\n{}", sandbox.read("harness.toml")));
        sandbox.write(".gitignore", "node_modules/\n.venv/\n__pycache__/\ntarget/\n/nested/\n");
        let script =
            format!("manifest; {}\nrate 1; add_test first 1\n{}", self.layout, self.install);
        sandbox.sh(&format!("{}\n{script}", self.language));
        sandbox.commit();
        sandbox
    }

    pub fn sh(&self, sandbox: &Sandbox, script: &str) {
        sandbox.sh(&format!("{}\n{}\n{script}", self.language, self.layout));
    }
}
