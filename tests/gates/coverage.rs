use super::*;

const PYTHON: &str = "def tax(n):\n    if n < 0:\n        return 0\n    return n\n";
const SCRIPT: &str = "exports.tax = (n) => {\n  if (n < 0) {\n    return 0\n  }\n  return n\n}\n";
const GO: &str =
    "package cart\nfunc Tax(n int) int {\n\tif n < 0 {\n\t\treturn 0\n\t}\n\treturn n\n}\n";

fn coverage(sandbox: &Sandbox) -> Value {
    stored(sandbox, &passes(sandbox), "coverage")
}

#[track_caller]
fn assert_missed(sandbox: &Sandbox, path: &str, lines: [u32; 2]) {
    let coverage = coverage(sandbox);
    assert_eq!(coverage["problem"], Value::Null);
    assert_eq!(coverage["files"][path]["not_run"], json!([lines]), "{coverage}");
}

#[test]
fn pytest_covs_reports_are_read_from_the_gates_folder() {
    for format in ["lcov", "xml"] {
        let run = format!("PYTHONPATH=src pytest --cov=src --cov-report={format}:../out/report");
        let sandbox = gate(run, "cwd = 'api'\ncoverage = 'out/*'");
        sandbox.write(".gitignore", ".coverage\n__pycache__\n");
        sandbox.write("api/test_cart.py", "from cart import tax\ndef test_tax(): assert tax(1)\n");
        sandbox.write("api/src/cart.py", PYTHON);
        sandbox.write("src/cart.py", PYTHON);
        assert_missed(&sandbox, "api/src/cart.py", [3, 3]);
        assert_eq!(sandbox.verdict(), "stable", "the untracked report is no content");
    }
}

#[test]
fn jests_reports_are_read_where_the_command_changes_folder() {
    for format in ["lcovonly", "cobertura"] {
        let run = format!("cd web && jest --coverage --coverageReporters={format}");
        let sandbox = gate(run, "coverage = 'web/coverage'");
        sandbox.write(".gitignore", "coverage\n");
        sandbox.write("web/package.json", "{}");
        sandbox.write("web/cart.test.js", "test('tax', () => { require('./src/cart').tax(1) })");
        sandbox.write("web/src/cart.js", SCRIPT);
        sandbox.write("src/cart.js", SCRIPT);
        assert_missed(&sandbox, "web/src/cart.js", [3, 3]);
    }
}

#[test]
fn a_go_profile_is_read_through_go_mod() {
    let sandbox = gate("cd api; go test -v -coverprofile=../c.out ./...", "coverage = 'c.out'");
    sandbox.write("api/go.mod", "module example.com/shop/v2\ngo 1.19\n");
    sandbox.write("api/cart/cart.go", GO);
    let test = "package cart\nimport \"testing\"\nfunc TestTax(t *testing.T) { Tax(1) }\n";
    sandbox.write("api/cart/cart_test.go", test);
    assert_missed(&sandbox, "api/cart/cart.go", [3, 5]);
}

#[test]
fn recorded_reports_find_their_files_among_namesakes() {
    for (report, path, namesake, lines) in [
        ("node.lcov", "a/src/cart.js", "src/cart.js", [3, 4]),
        ("pytest.xml", "a/src/cart.py", "b/src/cart.py", [3, 3]),
        ("jacoco.xml", "a/src/main/java/com/shop/Cart.java", "b/com/shop/Cart.java", [5, 5]),
    ] {
        let run = format!("{} > a/report", replay(&format!("coverage/{report}")));
        let sandbox = gate(run, "coverage = 'a/report'");
        sandbox.write(path, "");
        sandbox.write(namesake, "");
        assert_missed(&sandbox, path, lines);
    }
}

#[test]
fn a_bad_report_is_a_problem_and_covers_nothing() {
    let lcov = |file: &str, end: &str| format!("printf \"SF:{file}\\nDA:1,1\\n{end}\" > c.lcov");
    for (run, problem) in [
        ("rm c.lcov".to_owned(), "no file matches"),
        ("true".to_owned(), "from an earlier run"),
        (": > c.lcov".to_owned(), "it is empty"),
        (lcov("src/app.txt", ""), "truncated"),
        (lcov("gone.py", "end_of_record"), "no file of this project, only gone.py"),
        (lcov("$OUTSIDE/other/src/app.txt", "end_of_record"), "no file of this project"),
    ] {
        let sandbox = gate(run, "coverage = 'c.lcov'");
        sandbox.write(sandbox.outside("other/src/app.txt"), "");
        sandbox.sh(&lcov("src/app.txt", "end_of_record"));
        let coverage = coverage(&sandbox);
        assert!(coverage["problem"].as_str().unwrap().contains(problem), "{coverage}");
        assert_eq!(coverage["files"], json!({}));
    }
}

#[test]
fn among_many_namesakes_a_name_means_the_one_file_that_ends_in_it() {
    let sandbox = gate("cp $OUTSIDE/report c.lcov", "coverage = 'c.lcov'");
    let record = |n: u32| format!("SF:p{n}/index.js\nDA:{n},0\nend_of_record\n");
    sandbox.write(sandbox.outside("report"), String::from_iter((1..=300).map(record)));
    (1..=300).for_each(|n| sandbox.write(format!("web/p{n}/index.js"), SCRIPT));
    sandbox.write("api/p7/index.js", SCRIPT);
    let files = coverage(&sandbox)["files"].take();
    assert_eq!(files.as_object().unwrap().len(), 299, "p7 could mean two files");
    assert_eq!(files["web/p30/index.js"]["not_run"], json!([[30, 30]]));
}
