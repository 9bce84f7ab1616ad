use serde_json::Value;

use crate::common::Sandbox;

const PAGE: &str = "[[server]]\nname = 'web'\nstatic = '.'\n[[page]]\nname = 'home'\npath = '/'\n";

fn item<'a>(reply: &'a Value, name: &str) -> &'a Value {
    let items = reply["items"].as_array().unwrap();
    items.iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name}: {reply}"))
}

#[test]
fn ready_machine_passes_and_nothing_is_run_or_written() {
    let sandbox =
        Sandbox::with_config(&format!("[[gate]]\nname = 'unit'\nrun = 'touch ran'\n{PAGE}"));
    let reply = sandbox.json(&["doctor"], 0);
    for name in ["config", "git", "browser", "gate unit"] {
        assert_eq!(item(&reply, name)["status"], "ok");
    }
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!sandbox.outside("home/harness/signing-key.pem").exists());
}

#[test]
fn browser_is_missing_only_where_a_page_needs_it() {
    for (config, code, status) in
        [(PAGE, 3, "missing"), ("[[gate]]\nname = 'a'\nrun = 'true'", 0, "warning")]
    {
        let mut sandbox = Sandbox::with_config(config);
        sandbox.set_env("HARNESS_BROWSER", sandbox.outside("no-browser"));
        let reply = sandbox.json(&["doctor"], code);
        assert_eq!(item(&reply, "browser")["status"], status);
        assert!(item(&reply, "browser").to_string().contains("HARNESS_BROWSER"));
    }
}

#[test]
fn program_is_missing_only_if_the_command_would_surely_start_it() {
    for command in ["absent-tool test", "A=1 absent-tool", "true && absent-tool | cat"] {
        Sandbox::with_gate(command)
            .harness(&["doctor"])
            .exits(3)
            .says("`absent-tool` was not found");
    }
    for command in [
        "true || absent-tool",
        "cd src && ./x",
        "PATH=bin absent-tool",
        "$TOOL",
        "./built-later",
        "absent-tool || true",
    ] {
        Sandbox::with_gate(command).harness(&["doctor"]).exits(0);
    }
}

#[test]
fn broken_config_is_an_error_and_an_absent_one_is_not() {
    Sandbox::with_config("[[gate]]\nnmae = 'a'")
        .harness(&["doctor"])
        .exits(2)
        .says("line 2")
        .says("git version");
    Sandbox::folder().harness(&["doctor"]).exits(0).says("harness init");
}
