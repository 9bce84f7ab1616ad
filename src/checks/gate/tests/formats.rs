//! Output that the recordings lack, written after the runners' documented formats.

use super::{super::names::TestOutcome, figures, read};

#[test]
fn dotnet_gives_counts_in_each_of_its_summaries() {
    let header = "Test run for /app/Shop.Tests.dll (.NETCoreApp,Version=v8.0)\n";
    let short = "Failed!  - Failed:     1, Passed:     3, Skipped:     2, Total:     6, Duration: 5 ms - Shop.Tests.dll (net8.0)\n";
    for output in [
        &format!("{header}  Failed Shop.CartTests.Totals [12 ms]\n{short}"),
        short,
        &format!(
            "{header}Test Run Failed.\nTotal tests: 6\n     Passed: 3\n     Failed: 1\n    Skipped: 2\n Total time: 1.2 Seconds\n"
        ),
        "Total tests: 6\n     Passed: 3\n     Failed: 1\n    Skipped: 2\nTest Run Failed.\n",
        "Total tests: 6. Passed: 3. Failed: 1. Skipped: 2.\nTest Run Failed.\n",
        "Test summary: total: 6, failed: 1, succeeded: 3, skipped: 2, duration: 1.1s\n",
        "Test run summary: Failed! - bin/Shop.Tests.dll (net9.0|x64)\n  total: 6\n  failed: 1\n  succeeded: 3\n  skipped: 2\n  duration: 1s\n",
    ] {
        assert_eq!(figures(&read(output)), Some([3, 1, 2, 0]), "{output}");
    }
    assert_eq!(figures(&read([header, header, short, short].concat())), Some([6, 2, 4, 0]));
    assert_eq!(read([header, header, short].concat()).unfinished, Some("dotnet test"));
    let none = "No test matches the given testcase filter `Name=x` in /app/Shop.Tests.dll\n";
    assert_eq!(figures(&read([header, none].concat())), Some([0; 4]));
}

#[test]
fn surefire_sums_modules_and_counts_flakes() {
    let module = |summary: &str| {
        format!(
            "[INFO]  T E S T S\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in shop.CartTest\n\
             [INFO] Results:\n[INFO] \n{summary}\n"
        )
    };
    let output = module("[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 1")
        + &module("[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1");
    assert_eq!(figures(&read(output)), Some([5, 0, 1, 1]));
    assert_eq!(figures(&read("[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS\n")), Some([0; 4]));
}

#[test]
fn cached_tests_are_replays() {
    for (output, cache) in [
        ("ok  \texample.com/shop\t(cached)\n", "Go"),
        ("> Task :app:test FROM-CACHE\n\nBUILD SUCCESSFUL in 1s\n", "Gradle"),
        ("> Task :app:testDebugUnitTest UP-TO-DATE\n", "Gradle"),
        ("//shop:cart_test     (cached) PASSED in 0.1s\n", "Bazel"),
        ("Executed 0 out of 2 tests: 2 tests pass.\n", "Bazel"),
        ("> nx run web:test  [local cache]\n", "Nx"),
        ("web:test: cache hit, suppressing logs 0107eeee\n", "Turborepo"),
    ] {
        assert_eq!(read(output).replay.map(|replay| replay.cache), Some(cache), "{output}");
    }
}

#[test]
fn cached_builds_are_not_replays() {
    for output in [
        "web:build: cache hit, replaying logs 0107\nweb:build: done\nweb:test: cache miss, executing 9d84\nweb:test: 2 passed in 0.1s\n",
        "   • Running build in 2 packages\n  Time:    15ms >>> FULL TURBO\n",
        "> Task :compileTestJava UP-TO-DATE\n> Task :testClasses UP-TO-DATE\n> Task :cleanTest UP-TO-DATE\n",
        "> nx run test-utils:build  [local cache]\n",
        "Executed 2 out of 2 tests: 2 tests pass.\n",
    ] {
        assert_eq!(read(output).replay, None, "{output}");
    }
}

#[test]
fn tools_that_run_no_tests_are_not_taken_for_runners() {
    for output in [
        "/app/a.js\n  1:1  warning  Unexpected console  no-console\n\n✖ 1 problem (0 errors, 1 warning)\n",
        "vite v8.0.0 building for production...\n✓ 31 modules transformed.\n✓ built in 420ms\n",
        "\n\n   ✓ Compiled successfully\n  ✓ Generating static pages (5/5)\n",
        "Success: no issues found in 3 source files\nAll checks passed!\n",
        "Found 0 warnings and 0 errors.\nFinished in 12ms on 3 files\n2 warnings in 0.05s\n",
        "trim trailing whitespace.................Passed\ncheck yaml...........(no files to check)Skipped\n",
        "    Finished `test` profile in 0.1s\n  Executable unittests src/lib.rs (target/debug/deps/shop-1a2b)\n",
        "ok\nOK\nPASS\nrunning 3 tests\nok 1\n0 failed\n",
        "Started\nFailures:\n1) the disk is full\nFinished in 3 seconds\n",
        "Loaded suite of plugins\nRun options: --seed 4\nFinished in 0.5s\nError:\nJob#run:\n",
        "\n  Bundles\n\n    ✔ app.js\n    ✖ app.css\n\n  total:     2\n  duration:  3s\n",
        "\n  ✔ Linted\n  ✖ 2 problems\n  ─\n\n  3 files changed\n",
        "  Total:     3\n  Skipped:   1\n  Duration:  2ms\n",
        "1/3 download OK 0.2s\nOk:   3\nFull log written to build.log\n",
    ] {
        assert_eq!(read(output), read(""), "{output}");
    }
}

#[test]
fn a_session_that_a_test_starts_is_not_counted_but_one_beside_it_is() {
    let output = |inner_root: &str| {
        format!(
            "=== test session starts ===\nrootdir: /app\ncollected 2 items\n\n\
             test_plugin.py .=== test session starts ===\nrootdir: {inner_root}\ncollected 1 item\n\
             === short test summary info ===\nFAILED test_x.py::test_x\n=== 1 failed in 0.10s ===\n\
             .\n=== 2 passed in 0.40s ===\n"
        )
    };
    assert_eq!(figures(&read(output("/tmp/pytest-of-user/pytest-1/test_a0"))), Some([2, 0, 0, 0]));
    assert_eq!(figures(&read(output("/app"))), Some([2, 1, 0, 0]));
}

#[test]
fn minitest_is_read_as_rails_and_parallel_processes_show_it() {
    let start = "Run options: --seed 4\n\n# Running:\n\n";
    let end = |failures| {
        format!(
            "\nFinished in 0.5s, 4.0 runs/s, 4.0 assertions/s.\n\
             2 runs, 2 assertions, {failures} failures, 0 errors, 0 skips\n"
        )
    };
    let failure = ".F\n\nFailure:\nCartTest#test_adds [test/cart_test.rb:5]:\nExpected 2\n\n\
                   bin/rails test test/cart_test.rb:4\n";
    let rails = read([start, failure, &end(1)].concat());
    assert_eq!(figures(&rails), Some([1, 1, 0, 0]));
    assert_eq!(rails.names.of(TestOutcome::Failed), ["CartTest#test_adds"]);
    assert_eq!(figures(&read([start, start, &end(0), &end(0)].concat())), Some([4, 0, 0, 0]));
    assert_eq!(read([start, start, &end(0)].concat()).unfinished, Some("minitest"));
}
