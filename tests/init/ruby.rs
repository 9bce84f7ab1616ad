//! Rake with Minitest, test-unit and RSpec.

use super::{gates, passed_after_init, project};

const RAKEFILE: &str = "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n\
                        task(:default) { abort 'lint' }\n";
const MINITEST: &str =
    "require 'minitest/autorun'\nclass A < Minitest::Test\n  def test_a() = pass\nend\n";

#[test]
fn each_framework_is_run_and_counted() {
    let test_unit =
        "require 'test/unit'\nclass A < Test::Unit::TestCase\n  def test_a() = assert(true)\nend\n";
    let rspec = "RSpec.describe('a') { it('b') { expect(1).to eq 1 } }\n";
    for files in [
        [("Rakefile", RAKEFILE), ("test/a_test.rb", MINITEST)],
        [("Rakefile", RAKEFILE), ("test/a_test.rb", test_unit)],
        [("Rakefile", "require 'absent'\ntask :test\n"), ("test/a_test.rb", MINITEST)],
        [("Rakefile", ""), ("spec/a_spec.rb", rspec)],
    ] {
        assert_eq!(passed_after_init(&project(&files)), 1, "{files:?}");
    }
}

#[test]
fn task_whose_pattern_misses_the_tests_does_not_pass() {
    let sandbox = project(&[("Rakefile", RAKEFILE), ("test/test_a.rb", MINITEST)]);
    sandbox.harness(&["init"]).exits(0).says("rake test");
    assert_eq!(sandbox.json(&["verify"], 1)["checks"][0]["reason"], "no-tests");
}

#[test]
fn bundler_is_used_where_its_gems_are_there() {
    for (gem, command) in [("rake", "bundle exec rake test"), ("absent", "rake test")] {
        let gemfile = format!("gem '{gem}'\n");
        let found = gates(&[("Rakefile", "task(:test) {}\n"), ("Gemfile", &gemfile)]);
        assert_eq!(found, [format!("test: {command}")]);
    }
}
