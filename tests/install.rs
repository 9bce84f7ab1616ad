use serde_json::Value;

use crate::common::{Outcome, Sandbox, repository_path};

const AGENTS: [(&str, &str, &str, &str); 4] = [
    ("claude-code", ".claude/settings.json", "/hooks/Stop/0/hooks/0", ".claude/skills"),
    ("codex", ".codex/hooks.json", "/hooks/Stop/0/hooks/0", ".agents/skills"),
    ("cursor", ".cursor/hooks.json", "/hooks/stop/0", ".agents/skills"),
    ("gemini", ".gemini/settings.json", "/hooks/AfterAgent/0/hooks/0", ".agents/skills"),
];
const CLAUDE: &str = AGENTS[0].1;

fn is_as_committed(sandbox: &Sandbox) -> bool {
    sandbox.git(&["status", "--porcelain"]).is_empty()
}

#[test]
fn each_agent_gets_its_hook_and_every_skill() {
    for (agent, file, pointer, skills) in AGENTS {
        let sandbox = Sandbox::with_gate("true");
        sandbox.harness(&["install", agent]).exits(0).says(file);
        let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let hook = settings.pointer(pointer).unwrap();
        assert!(hook["command"].as_str().unwrap().ends_with("; harness hook stop"), "{hook}");
        assert_eq!(hook["timeout"], if agent == "gemini" { 60_000 } else { 60 });
        assert_eq!(settings["version"] == 1, agent == "cursor");
        sandbox.sh(&format!("diff -r '{}' {skills}", repository_path("skills").display()));
    }
}

#[test]
fn twice_is_once_and_uninstall_leaves_no_trace() {
    for host in ["claude-code", "codex", "cursor", "gemini", "github", "gitlab"] {
        let sandbox = Sandbox::with_gate("true");
        sandbox.harness(&["install", host]).exits(0);
        sandbox.commit();
        sandbox.harness(&["install", host]).exits(0).says("nothing to change");
        assert!(is_as_committed(&sandbox), "{host}");
        sandbox.harness(&["uninstall", host]).exits(0);
        assert_eq!(sandbox.sh("LC_ALL=C ls -A"), ".git\nharness.toml\nsrc\n", "{host}");
        sandbox.harness(&["uninstall", host]).exits(0).says("nothing to change");
    }
}

#[test]
fn other_settings_keep_their_order_comments_and_indentation() {
    let theirs = "{\r\n\t\"z\": [1.50, 2],\r\n\t// why\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t\
        {\"hooks\": [{\"command\": \"harness hook stop; say done\"}]}\r\n\t\t]\r\n\t},\r\n\t\"a\": 1\r\n}";
    let sandbox = Sandbox::with_gate("true");
    sandbox.write(CLAUDE, theirs);
    sandbox.harness(&["install", "claude-code"]).exits(0);
    let installed = sandbox.read(CLAUDE);
    assert!(
        installed.contains("\r\n\t\t\t\t\t\t\"command\": \"command -v harness "),
        "{installed}"
    );
    sandbox.harness(&["uninstall", "claude-code"]).exits(0);
    assert_eq!(sandbox.read(CLAUDE), theirs);
}

#[test]
fn unreadable_settings_are_left_alone() {
    for broken in ["{\"a\": 1", "[]", "{\"hooks\": []}", "{\"hooks\": {\"Stop\": 1}}", "{a: 1}"] {
        let sandbox = Sandbox::with_gate("true");
        sandbox.write(CLAUDE, broken);
        sandbox.commit();
        sandbox.harness(&["install", "claude-code"]).exits(2).says(CLAUDE).says("left alone");
        assert!(is_as_committed(&sandbox), "{broken}");
    }
}

#[test]
fn linked_settings_stay_linked() {
    let sandbox = Sandbox::with_gate("true");
    sandbox
        .sh("mkdir .claude; echo '{}' > shared.json; ln -s ../shared.json .claude/settings.json");
    sandbox.harness(&["install", "claude-code"]).exits(0);
    assert!(sandbox.read("shared.json").contains("harness hook stop"));
}

#[test]
fn shared_skills_stay_while_another_agent_uses_them() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.harness(&["install", "codex"]).exits(0);
    sandbox.harness(&["install", "gemini"]).exits(0);
    sandbox.harness(&["uninstall", "codex"]).exits(0).says("gemini uses these skills");
    assert!(sandbox.path(".agents/skills/harness/SKILL.md").is_file());
    sandbox.harness(&["uninstall", "gemini"]).exits(0);
    assert!(is_as_committed(&sandbox));
}

#[test]
fn edited_skill_is_replaced_or_removed_only_by_force() {
    let (sandbox, skill) = (Sandbox::with_gate("true"), ".claude/skills/harness/SKILL.md");
    sandbox.write(skill, "mine");
    sandbox.harness(&["install", "claude-code"]).exits(0).says("--force");
    sandbox.harness(&["uninstall", "claude-code"]).exits(0).says("--force");
    assert_eq!(sandbox.read(skill), "mine");
    sandbox.harness(&["install", "claude-code", "--force"]).exits(0);
    assert!(sandbox.read(skill).starts_with("---"));
}

#[test]
fn released_skills_are_upgraded_and_removed_without_force() {
    let released = repository_path("fixtures/golden/skills-v1");
    let sandbox = Sandbox::with_gate("true");
    let put = format!("mkdir -p .claude; cp -R '{}' .claude/skills", released.display());
    sandbox.sh(&put);
    sandbox.harness(&["install", "claude-code"]).exits(0);
    sandbox.sh(&format!("diff -r '{}' .claude/skills", repository_path("skills").display()));
    sandbox.sh(&format!("rm -r .claude/skills; {put}"));
    sandbox.harness(&["uninstall", "claude-code"]).exits(0);
    assert_eq!(sandbox.sh("find . -name SKILL.md"), "");
}

#[test]
fn skills_are_kept_from_the_project_s_formatter() {
    for theirs in [None, Some("dist\r\n")] {
        let sandbox = Sandbox::with_gate("true");
        sandbox.write("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
        theirs.inspect(|lines| sandbox.write(".prettierignore", lines));
        sandbox.commit();
        for host in ["claude-code", "codex", "codex"] {
            sandbox.harness(&["install", host]).exits(0);
        }
        assert_eq!(sandbox.read(".prettierignore").matches("/skills/harness/").count(), 2);
        sandbox.harness(&["uninstall", "claude-code"]).exits(0);
        sandbox.harness(&["uninstall", "codex"]).exits(0);
        assert!(is_as_committed(&sandbox), "{}", sandbox.git(&["diff"]));
    }
}

#[test]
fn teammate_without_harness_is_only_told_so() {
    for (agent, file, pointer, _) in AGENTS {
        let sandbox = Sandbox::with_gate("true");
        sandbox.harness(&["install", agent]).exits(0);
        let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let run = |command: &Value| {
            let mut shell = sandbox.command("/bin/sh");
            Outcome::of(shell.env("PATH", "/nowhere").args(["-c", command.as_str().unwrap()]))
                .exits(0)
        };
        for entries in settings["hooks"].as_object().unwrap().values() {
            run(&entries[0].pointer("/hooks/0").unwrap_or(&entries[0])["command"]);
        }
        let answer = run(&settings.pointer(pointer).unwrap()["command"]).json();
        assert!(answer["systemMessage"].as_str().unwrap().contains("not on PATH"), "{answer}");
    }
}

#[test]
fn released_entries_are_upgraded_in_place_and_edited_ones_kept() {
    let sandbox = Sandbox::with_gate("true");
    let entry = |command: &str| serde_json::json!({"hooks": [{"command": command, "timeout": 5}]});
    let hooks = serde_json::json!({"hooks": {
        "UserPromptSubmit": [entry("/opt/bin/harness hook start")],
        "Stop": [entry("harness hook stop"), entry("say done")],
    }});
    sandbox.write(".claude/settings.json", hooks.to_string());
    sandbox.harness(&["doctor"]).says("run: harness install claude-code");
    sandbox.harness(&["install", "claude-code"]).exits(0);
    let found: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    let (found, stop) = (&found["hooks"], &found["hooks"]["Stop"][0]["hooks"][0]);
    assert_eq!(found["UserPromptSubmit"], hooks["hooks"]["UserPromptSubmit"]);
    assert!(stop["command"].as_str().unwrap().starts_with("command -v harness"), "{stop}");
    assert_eq!((&stop["timeout"], &found["Stop"][1]), (&5.into(), &entry("say done")));
    assert!(found["SubagentStop"].is_array() && found["Stop"][2].is_null(), "{found}");
    let doctor = sandbox.harness(&["doctor"]).says("stream-json");
    assert!(!doctor.stdout.contains("outdated"), "{doctor}");
}

#[test]
fn projects_in_subfolders_share_the_hooks_at_the_top() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.sh("mkdir -p apps/web api; cp harness.toml api; mv harness.toml apps/web");
    sandbox.commit();
    sandbox.sh("for it in apps/web api; do (cd $it; \"$HARNESS\" install gemini); done");
    sandbox.sh("cd api; \"$HARNESS\" uninstall gemini");
    assert_eq!(
        sandbox.read(".gemini/settings.json"),
        sandbox.read("apps/web/.gemini/settings.json")
    );
    sandbox.sh("cd apps/web; \"$HARNESS\" uninstall gemini");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn each_agent_gets_an_evaluator_that_names_its_own_skill() {
    for (agent, settings, _, skills) in AGENTS {
        let sandbox = Sandbox::with_gate("true");
        sandbox.harness(&["install", agent]).exits(0);
        let folder = settings.split('/').next().unwrap();
        let text = sandbox.sh(&format!("cat {folder}/agents/harness-evaluator.*"));
        let fields: Value = match agent {
            "codex" => toml::from_str(&text).unwrap(),
            _ => serde_saphyr::from_str(text.split("---\n").nth(1).unwrap()).unwrap(),
        };
        assert_eq!(fields["name"], "harness-evaluator");
        assert_eq!(fields["developer_instructions"].is_string(), agent == "codex");
        assert!(text.contains(&format!("{skills}/evaluate-feature/SKILL.md")), "{text}");
        sandbox.harness(&["uninstall", agent]).exits(0);
        assert!(is_as_committed(&sandbox));
    }
}

#[test]
fn a_user_s_file_comes_back_byte_for_byte_also_in_a_clone() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let settings = [
        "",
        "{}",
        "{\"version\": 1, \"hooks\": {\n}}\n",
        "\u{feff}{\"env\":{\"TOKEN\":\"s3cret\"},\"hooks\":{\"Stop\":[],\"stop\":[ ],\"AfterAgent\":[]}}",
        "{\r\n  \"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"echo done\"}]}]} // mine\n}\n\n",
    ];
    let mut settings = settings.map(Vec::from).to_vec();
    settings.push(utf16("\u{feff}{\"model\": \"模型\"}\r\n"));
    let ignores =
        ["", "dist", "\n", "a\r\nb\n\n", "\u{feff}.codex/agents/harness-evaluator.toml\n", "a\n"];
    for (settings, ignore) in settings.iter().zip(ignores) {
        let mut sandbox = Sandbox::with_gate("true");
        sandbox.write("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
        sandbox.write(".prettierignore", ignore);
        sandbox.write(".gitlab-ci.yml", ignore);
        AGENTS.iter().for_each(|(_, file, ..)| sandbox.write(file, settings));
        let before = sandbox.commit();
        let hosts = ["claude-code", "codex", "cursor", "gemini", "gitlab"];
        hosts.iter().for_each(|host| drop(sandbox.harness(&["install", host]).exits(0)));
        let notes = sandbox.sh("cat .harness/installed/*");
        assert!(!notes.contains("s3cret") && !notes.contains("115,51,99"), "{notes}");
        sandbox.commit();
        sandbox.sh("git clone -q . $OUTSIDE/clone");
        sandbox.root = sandbox.outside("clone");
        hosts.iter().for_each(|host| drop(sandbox.harness(&["uninstall", host]).exits(0)));
        assert_eq!(sandbox.git(&["diff", &before, &sandbox.commit()]), "");
    }
}

#[test]
fn an_edit_made_after_install_outlasts_uninstall() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.write(CLAUDE, r#"{"model":"old","hooks":{}}"#);
    sandbox.harness(&["install", "claude-code"]).exits(0);
    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replace("old", "newer"));
    sandbox.harness(&["uninstall", "claude-code"]).exits(0);
    let left: Value = serde_json::from_str(&sandbox.read(CLAUDE)).unwrap();
    assert_eq!(left, serde_json::json!({"model": "newer"}));
    assert!(!sandbox.path(".harness/installed").exists());
}

#[test]
fn a_key_that_is_there_twice_is_named() {
    let ours = r#"[{"command": "harness hook stop"}]"#;
    for (text, key) in [
        (format!(r#"{{"hooks": {{"Stop": {ours}}}, "hooks": {{}}}}"#), "`hooks` is there twice"),
        (format!(r#"{{"hooks": {{"Stop": {ours}, "Stop": []}}}}"#), "`hooks.Stop` is there twice"),
    ] {
        let sandbox = Sandbox::with_gate("true");
        sandbox.write(CLAUDE, &text);
        sandbox.harness(&["install", "claude-code"]).exits(2).says(key);
        sandbox.harness(&["doctor"]).says(key);
        assert_eq!(sandbox.read(CLAUDE), text);
    }
}

#[test]
fn a_setting_that_turns_hooks_off_is_named_unless_a_nearer_one_overrides_it() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.write(sandbox.outside("home").join(CLAUDE), r#"{"disableAllHooks": true}"#);
    sandbox.harness(&["install", "claude-code"]).exits(0).says("`disableAllHooks` to true");
    let doctor = sandbox.harness(&["doctor"]).says("warning: hooks: claude-code runs no hook");
    doctor.says("home/.claude/settings.json sets `disableAllHooks`");
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert!(!sandbox.harness(&["doctor"]).stdout.contains("disableAllHooks"));
    sandbox.write(AGENTS[3].1, r#"{"hooksConfig": {"enabled": false}}"#);
    sandbox.harness(&["install", "gemini"]).exits(0).says("`hooksConfig.enabled` to false");
}
