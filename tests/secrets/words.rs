//! What people and agents write in the course of a feature.

use super::Planted;
use crate::common::{
    Sandbox,
    feature::{CONFIG, FOLDER, PRD, SUMMARY, contract},
};

fn project() -> Planted {
    let config = format!("{CONFIG}[feature]\nstable_evaluations = 1\nmax_cycles = 1\n");
    let project = Planted::new(Sandbox::with_config(&config));
    project.write(".gitignore", ".env\n");
    project.write(".env", "DB_PASSWORD=@dotenv@\n");
    project.sandbox.commit();
    project
}

#[test]
fn no_words_of_a_feature_keep_a_secret() {
    let project = project();
    project.write("../prd.md", &format!("{PRD}\nThe key is ghp_@prd@, or @dotenv@.\n"));
    project.run("new export --words 'Use ghp_@request@' --prd ../prd.md", 0);
    let questions = r#"[{"key": "ghp_@key@", "module": "stack", "question": "Is it ghp_@question@?",
        "options": [{"label": "ghp_@label@", "impact": "ghp_@impact@"}, {"label": "No"}], "waits_for": "ghp_@awaited@"},
        {"key": "second", "question": "Is it \"@dotenv@\"?", "depends_on": "ghp_@key@"}]"#;
    for _ in 0..2 {
        project.run_with_stdin("clarify ask export --file -", questions, 0);
    }
    project.run("clarify resolve export Q1 --fact ghp_@fact@", 0);
    project.run("clarify withdraw export Q2 --reason ghp_@withdrawal@", 0);
    project.run("clarify show export", 0).says("Is it [masked]?");
    project.run("clarify answer export Q1 --unclear --words 'Maybe ghp_@answer@'", 0);
    let answers = r#"[{"question": "Q1", "words": "Take ghp_@listed-answer@"}]"#;
    project.run_with_stdin("clarify answer export --file -", answers, 0);
    for module in crate::common::feature::MODULES.iter().filter(|it| **it != "stack") {
        project.run(&format!("clarify cover export {module} --source ghp_@source@"), 0);
    }
    project
        .write(&format!("{FOLDER}/clarification/summary.md"), &format!("{SUMMARY}See prd.md.\n"));
    project.run("clarify confirm export --words 'Yes, ghp_@confirmation@'", 0);
    project.run("packet export --role planner", 0).says("Use [masked]");
    for (file, text) in contract().into_iter().skip(1) {
        project.write(&format!("{FOLDER}/{file}"), &text.replace("the file", "ghp_@title@"));
    }
    project.run("clarify-done export", 0).says("tasks.json, line 5, holds a secret");
    project.run("replan export --reason ghp_@replan@", 0);
    project.sandbox.walk_to("evaluate");
    project.run("eval start export --by first", 0);
    project.run("judge export R2 --score 0 --cite unit --note 'Fails with ghp_@failure@'", 0);
    project.run("eval finish export", 1);
    project.run("resume export --reason ghp_@resumption@", 0);
    project.sandbox.walk_to("evaluate");
    project.run("eval start export --by 'judge ghp_@judge@'", 0);
    project.run("judge export R2 --score 1 --cite unit --note 'Works with ghp_@note@'", 0);
    project.run("eval finish export", 0);
    let sync =
        r#"{"changes": [{"section": "capabilities", "op": "add", "line": "Has ghp_@overview@"}]}"#;
    project.run_with_stdin("overview sync export --file -", sync, 0);
    project.run("report export --json", 0);
    project.show_everything();
    project.assert_nothing_leaked(&["export/tasks.json"]);
}

#[test]
fn a_name_or_a_persons_file_with_a_secret_is_refused() {
    let project = project();
    project.run("new rotate-@dotenv@", 2).says("holds a secret");
    project.write(&format!("{FOLDER}/prd.md"), &format!("{PRD}@dotenv@\n"));
    project.run(&format!("new export --prd {FOLDER}/prd.md"), 2).says("line 9, holds a secret");
    project.sandbox.sh(&format!("rm -r {FOLDER}"));
    project.run("new export", 0);
    project.sandbox.walk_to("write-contract");
    for (file, text) in contract() {
        project.write(&format!("{FOLDER}/{file}"), &text.replace("T1", "T-@dotenv@"));
    }
    project.run("clarify-done export", 1).says("tasks.json: an id holds a secret");
    project.write(".harness/overview/product.md", "# Product\n\nIts password is @dotenv@.\n");
    project.run("overview adopt", 1).says("product.md, line 3, holds a secret");
    project.assert_nothing_leaked(&["export/tasks.json", "overview/product.md"]);
}
