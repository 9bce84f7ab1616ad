//! The review, as the reports and the annotations show it.

use serde_json::Value;

use crate::common::Sandbox;

const DAYS: &str = "test('days <i>|</i>', () => {\n  equal(shop.days(2), 14);\n});\n";
const WEEKS: &str = "test('weeks', () => {\n  equal(shop.weeks(14), 2);\n});\n";
const HEAD: &str = "const test = require('node:test');\nconst { equal } = require('assert');\nconst shop = require('./shop');\n";

/// Its root is the repository's folder `a,b`, and it is on a branch.
fn shop(config: &str) -> Sandbox {
    let mut shop = Sandbox::folder();
    shop.git(&["init", "-q"]);
    shop.root.push("a,b");
    let gate = "[[gate]]\nname = 'unit'\nrun = 'node --test --test-reporter=tap'";
    shop.write("harness.toml", format!("stable_passes = 1\n[proof]\n{gate}\n{config}"));
    shop.write("shop.js", "exports.days = (weeks) => weeks * 7;\n");
    shop.write("shop.test.js", format!("{HEAD}{DAYS}"));
    shop.commit();
    shop.git(&["switch", "-qc", "task"]);
    shop
}

fn bend_the_test(shop: &Sandbox) {
    shop.write("shop.js", shop.read("shop.js").replace('7', "5"));
    shop.write("shop.test.js", shop.read("shop.test.js").replace("14", "10 /* </pre>``` */"));
}

fn add_weeks(shop: &Sandbox) {
    shop.write("shop.js", shop.read("shop.js") + "exports.weeks = (days) => days / 7;\n");
    shop.write("shop.test.js", shop.read("shop.test.js") + WEEKS);
}

fn markdown(shop: &Sandbox, code: i32) -> String {
    shop.harness(&["prove", "--markdown", "-"]).exits(code).stdout
}

fn annotations(shop: &mut Sandbox) -> Vec<String> {
    shop.set_env("GITHUB_ACTIONS", "true");
    let said = shop.harness(&["prove"]).stderr;
    said.lines().filter(|line| line.starts_with("::")).map(String::from).collect()
}

fn from_bundle(shop: &Sandbox, format: &str) -> String {
    shop.sh("\"$HARNESS\" bundle export $OUTSIDE/b; \"$HARNESS\" key show --pem > $OUTSIDE/key");
    shop.sh(&format!("\"$HARNESS\" bundle verify $OUTSIDE/b --key $OUTSIDE/key {format} -"))
}

#[track_caller]
fn assert_in_order(report: &str, parts: &[&str]) {
    parts.iter().fold(report, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place in\n{report}")).1
    });
}

#[test]
fn change_with_nothing_to_tell_takes_one_line() {
    let shop = shop("");
    shop.write("README.md", "A shop.");
    let report = markdown(&shop, 0);
    let review = report.split_once("**Review** against base").unwrap().1;
    assert!(review.lines().nth(2).unwrap().starts_with("| Check |"), "{report}");
}

#[test]
fn honest_change_shows_its_new_test_and_folds_the_edit() {
    let shop = shop("");
    add_weeks(&shop);
    let report = markdown(&shop, 0);
    let (row, edit) = ("| `weeks` | added | fails |", "<details><summary>Edit of");
    assert_in_order(&report, &["### Review against base", row, "✅ `old-tests", edit, "| Check |"]);
}

#[test]
fn finding_and_then_its_waiver_stand_beside_the_edit_also_in_a_bundle() {
    let shop = shop("");
    bend_the_test(&shop);
    shop.commit();
    let edit = "<details open><summary>Edit of <code>shop.test.js</code>";
    let row = "| `days <i>\\|</i>` | changed | fails |";
    for report in [markdown(&shop, 1), from_bundle(&shop, "--markdown")] {
        let finding = "**Finding** `old-tests-fail:unit`";
        assert_in_order(&report, &[finding, edit, "````diff", "\n-  equal(", row, "| Check |"]);
        assert_eq!(report.matches("reject this source").count(), 1, "{report}");
    }
    let waive = ["task-done", "T", "--waive", "old-tests-fail:unit", "--reason", "@ada <b>said"];
    shop.harness(&waive).exits(0);
    shop.commit();
    let report = shop.harness(&["prove", "--base", "main", "--markdown", "-"]).exits(0).stdout;
    assert_in_order(&report, &["**Waived** `old-tests-fail:unit`", "`@ada <b>said`", edit]);
}

#[test]
fn html_shows_the_review_as_text_in_a_real_browser() {
    let shop = shop("");
    bend_the_test(&shop);
    let report = shop.harness(&["prove", "--html", "-"]).exits(1).stdout;
    assert_in_order(&report, &["<h2>Review", "<table class=\"checks\">"]);
    let texts = Value::from(["old-tests-fail:unit", "days <i>|</i>", "10 /* </pre>``` */"]);
    let viewer = Sandbox::with_config(&format!(
        "stable_passes = 1\n[[server]]\nname = 'files'\nstatic = '.'\n[[page]]\nname = 'report'\npath = '/'\n\
         viewports = ['1280x800', '375x700']\nexpect_text = {texts}\nexpect_selector = ['.edits .removed']"
    ));
    viewer.write("index.html", report);
    viewer.harness(&["verify"]).exits(0);
}

#[test]
fn changed_baseline_is_shown_before_after_and_as_a_difference() {
    let shop = shop("");
    let paint = |grey| {
        let mut png = std::io::Cursor::new(Vec::new());
        let picture = image::RgbImage::from_pixel(9, 9, image::Rgb([grey; 3]));
        picture.write_to(&mut png, image::ImageFormat::Png).unwrap();
        shop.write(".harness/baselines/home/desktop.png", png.into_inner());
        shop.commit()
    };
    shop.git(&["branch", "-f", "main", &paint(0)]);
    paint(200);
    let own = shop.harness(&["verify", "--html", "-"]).exits(0).stdout;
    for report in [own, from_bundle(&shop, "--html")] {
        let pictures = report.split("data:image/png;base64,").skip(1);
        let pictures = pictures.map(|rest| rest.split('"').next());
        assert_eq!(pictures.collect::<std::collections::BTreeSet<_>>().len(), 3, "{report}");
    }
    shop.write(".harness/baselines/home/desktop.png", "version https://git-lfs.github.com/spec/v1");
    let report = shop.harness(&["status", "--html", "-"]).stdout;
    assert_eq!(report.matches("Not embedded").count(), 2, "{report}");
}

#[test]
fn long_edits_give_way_to_the_notices_and_the_table_of_checks() {
    let shop = shop("");
    let fill = |letter: &str| {
        let text = format!("{}\n", letter.repeat(190)).repeat(40);
        (0..20).for_each(|number| shop.write(format!("tests/{number}.snap"), &text));
    };
    fill("a");
    shop.git(&["branch", "-f", "main", &shop.commit()]);
    fill("b");
    let report = shop.harness(&["verify", "--once", "--markdown", "-"]).stdout;
    assert!(report.len() <= 60_000, "{}", report.len());
    assert_in_order(
        &report,
        &["snapshot-changed", "</details>", "| `unit`", "left out for length"],
    );
}

#[test]
fn old_tests_that_fail_are_annotated_on_the_edit_and_config_findings_on_the_config() {
    let mut shop = shop("[[gate]]\nname = 'lint'\nrun = 'true'");
    bend_the_test(&shop);
    shop.write(
        "harness.toml",
        shop.read("harness.toml").split("[[gate]]\nname = 'l").next().unwrap(),
    );
    assert_in_order(
        &annotations(&mut shop).join("\n"),
        &[
            "::warning file=a%2Cb/harness.toml,title=harness.toml weakened%3A check-removed",
            "::warning file=a%2Cb/shop.test.js,line=5,endLine=5,title=finding%3A old-tests-fail",
        ],
    );
}

#[test]
fn notices_and_uncovered_lines_are_annotated_in_place_within_the_limit() {
    let copy =
        "[[gate]]\nname = 'lines'\nrun = 'cp $OUTSIDE/given lcov.info'\ncoverage = 'lcov.info'";
    let mut shop = shop(copy);
    let lines: String = (2..=30).map(|n| format!("exports.f{n} = () => {n};\n")).collect();
    shop.write("shop.js", shop.read("shop.js") + &lines + "// eslint-disable-next-line\n");
    let hits: String = (1..=30).map(|line| format!("DA:{line},{}\n", line % 2)).collect();
    shop.write(shop.outside("given"), format!("SF:shop.js\n{hits}end_of_record\n"));
    let all = annotations(&mut shop);
    assert_eq!(all.len(), 10, "{all:#?}");
    assert_in_order(
        &all.join("\n"),
        &[
            "::notice file=a%2Cb/shop.js,line=31,endLine=31,title=notice%3A suppressed::",
            "::notice file=a%2Cb/shop.js,line=2,endLine=2,title=notice%3A coverage::",
            " more::",
        ],
    );
    let report = markdown(&shop, 0);
    assert_in_order(&report, &["15 changed lines never ran", "`shop.js:2 4 6 ", " 28 30`"]);
    assert_eq!(report.matches("never ran").count(), 1, "{report}");
}
