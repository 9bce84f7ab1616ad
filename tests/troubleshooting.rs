//! Every message that `docs/troubleshooting.md` quotes is one that the binary prints.

use regex::Regex;

use crate::common::{Outcome, Sandbox, repository_path};

/// `gate RUN [LINE]` and `page HTML [LINE]` replace the config.
const PRELUDE: &str = r#"
exec 2>&1
harness() { "$HARNESS" "$@"; }
gate() { printf "[[gate]]\nname = 'unit'\nrun = '%s'\n%s\n" "$1" "$2" >harness.toml; }
page() {
  echo "$1" >index.html
  printf "[[page]]\nname = 'home'\npath = '/'\n%s\n[[server]]\nname = 'web'\nstatic = '.'\n" "$2" >harness.toml
}
server() { page ''; perl -pi -e "s/^static.*/$1/" harness.toml; }
hook() { echo "{\"session_id\": \"a\", \"last_assistant_message\": \"$2\"}" | harness hook "$1"; }
"#;

/// Each runs in a new project, whose one gate passes.
const MISHAPS: &[&str] = &[
    "rm harness.toml; harness verify; harness init",
    "gate true 'timout = 5'; harness verify",
    "gate pytst; harness verify",
    "gate '$HARNESS verify'; harness verify",
    "harness status; harness verify --once; harness task-done T; echo two >>src/app.txt; harness status",
    "harness verify; HARNESS_HOME=../other harness status; rm .harness/evidence/runs/*/*/unit.log; harness status",
    "gate 'test -e ../up'; harness verify; touch ../up; harness verify --once",
    "gate 'echo run >>out.txt'; harness verify",
    "gate 'sleep 60' 'timeout = 1'; harness verify",
    r#"gate 'printf "1..1\nnot ok 1 - a\n" || true'; harness verify"#,
    "gate 'echo 1..0'; harness verify",
    "gate true 'min_tests = 1'; harness verify",
    r#"gate 'sh -c "kill -PIPE \$\$" | head -1'; harness verify"#,
    r#"gate true 'precondition = "false"'; harness verify"#,
    r#"gate 'printf "1..1\nok 1 - a\n"'; git commit -qam a; git switch -qc task; harness quarantine unit a --reason R"#,
    "gate :; harness verify; harness task-done T; git commit -qam a; harness task-done T",
    "gate 'sh test.sh' '[proof]'; echo 'grep one src/app.txt' >test.sh; git add -A; git commit -qm a
     git switch -qc task; perl -pi -e s/one/two/ test.sh src/app.txt; git commit -qam b
     harness verify --once; harness verify --once; harness task-done T; harness verify",
    "page '<h1>Shop</h1>'; HARNESS_BROWSER=/none harness verify",
    "server 'run = \"exit 1\"'; harness verify",
    r#"server 'run = "sleep 60"\ntimeout = 1'; harness verify"#,
    r#"page '<h1>Shop</h1>' $'expect_text = "Orders"\ntimeout = 10'; harness verify"#,
    "page '<p>Loading...</p>' 'timeout = 10'; harness verify",
    "page '<h1>Shop</h1><script>nope()</script>'; harness verify",
    "page '<h1>Shop</h1>' 'baseline = true'; harness verify",
    "hook start; hook stop 'All tests pass.'",
    "hook start; echo two >>src/app.txt; for _ in 1 2 3 4; do hook stop; done",
    "harness install claude-code; cat .claude/settings.json",
    "harness new f; harness eval start f --by a; harness clarify confirm f --words yes; harness clarify-done f",
    "harness verify --base origin/main",
    "harness verify; harness bundle export ../bundle; HARNESS_HOME=../other harness key show --pem >../key
     harness bundle verify ../bundle --key ../key",
];

#[test]
fn every_quoted_message_is_printed() {
    let provoke = |script: &&str| {
        let project = Sandbox::with_gate("true");
        Outcome::of(project.command("bash").args(["-c", &format!("{PRELUDE}{script}")])).stdout
    };
    let printed: String = MISHAPS.iter().map(provoke).collect();
    let page = std::fs::read_to_string(repository_path("docs/troubleshooting.md")).unwrap();
    let first_cell = Regex::new(r"(?m)^\| `([^`]+)` \|").unwrap();
    let mut quotes: Vec<&str> =
        first_cell.captures_iter(&page).map(|row| row.get(1).unwrap().as_str()).collect();
    assert!(quotes.len() > 30, "only {} messages were found", quotes.len());
    quotes.retain(|quote| {
        !Regex::new(&regex::escape(quote).replace('…', ".+")).unwrap().is_match(&printed)
    });
    assert!(quotes.is_empty(), "{printed}\nNothing above says {quotes:#?}");
}
