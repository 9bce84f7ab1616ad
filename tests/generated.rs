//! The help, and the files that `scripts/generate` writes from what the binary gives.

use crate::common::{Sandbox, repository_path};

#[track_caller]
fn assert_current(file: &str, generated: &str) {
    let path = repository_path(file);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    let first_difference = committed.lines().zip(generated.lines()).find(|(old, new)| old != new);
    assert!(
        committed == generated,
        "{file} is out of date. Run: scripts/generate\n{first_difference:#?}"
    );
}

/// The command line and the help of a command and of all below it.
fn helps(sandbox: &Sandbox, words: &[&str]) -> Vec<(String, String)> {
    let help = sandbox.harness(&[words, &["--help"]].concat()).exits(0).stdout;
    // The top command lists the others in groups, whose headings start with "For".
    let is_list = |part: &&str| part.starts_with("Commands:") || part.starts_with("For ");
    let listed = help.split("\n\n").filter(is_list).flat_map(str::lines);
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let below = names
        .filter(|name| !["", "help"].contains(name))
        .flat_map(|name| helps(sandbox, &[words, &[name]].concat()));
    let mut all = vec![([&["harness"], words].concat().join(" "), help.clone())];
    all.extend(below);
    all
}

#[test]
fn cli_reference_is_current() {
    let mut page = String::from(
        "# Command reference\n\nEach command's `--help`, written here by `scripts/generate`. Every command takes `--json`.\n",
    );
    for (command, help) in helps(&Sandbox::folder(), &[]) {
        let level = if command.split(' ').count() > 2 { "###" } else { "##" };
        let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
        page += &format!("\n{level} {command}\n\n```text\n{}\n```\n", lines.join("\n"));
    }
    assert_current("docs/cli.md", &page);
}

#[test]
fn claude_code_plugin_is_current() {
    const PLUGIN: &str = "packaging/claude-code";
    let sandbox = Sandbox::with_gate("true");
    sandbox.harness(&["install", "claude-code"]).exits(0);
    let manifest = serde_json::json!({
        "name": "harness",
        "version": env!("CARGO_PKG_VERSION"),
        "description": env!("CARGO_PKG_DESCRIPTION"),
        "author": {"name": "harness"},
        "license": env!("CARGO_PKG_LICENSE"),
    });
    let mut files = vec![(".claude-plugin/plugin.json".to_owned(), format!("{manifest:#}\n"))];
    for file in sandbox.sh("cd .claude; find * -type f").lines() {
        // A plugin lies outside the project, where a subagent may not read without asking.
        let text = sandbox.read(format!(".claude/{file}")).replace(
            "Read `.claude/skills/evaluate-feature/SKILL.md`",
            "Load the skill `harness:evaluate-feature`",
        );
        assert!(!text.contains(".claude/"), "{file} names a file that only `install` writes");
        files.push((file.replace("settings.json", "hooks/hooks.json"), text));
    }
    files.iter().for_each(|(file, text)| assert_current(&format!("{PLUGIN}/{file}"), text));
    let committed = sandbox.sh(&format!("find '{}' -type f", repository_path(PLUGIN).display()));
    assert_eq!(committed.lines().count(), files.len(), "one of these is left over:\n{committed}");
}

#[test]
fn every_command_shows_an_example_of_itself() {
    let mut lacking = helps(&Sandbox::folder(), &[]);
    lacking.retain(|(command, help)| {
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        !help.contains("\nCommands:") && !examples.contains(command)
    });
    assert!(
        lacking.is_empty(),
        "{:?}",
        lacking.iter().map(|(command, _)| command).collect::<Vec<_>>()
    );
}

#[test]
fn completions_offer_the_commands() {
    let sandbox = Sandbox::folder();
    let offered = sandbox
        .sh("source <(\"$HARNESS\" completions bash); COMP_WORDS=(harness ver); COMP_CWORD=1; \
         _harness harness ver harness; echo \"${COMPREPLY[@]}\"");
    assert_eq!(offered, "verify\n");
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        sandbox.harness(&["completions", shell]).exits(0).says("task-done");
    }
}
