//! Reading `harness.toml`.

use crate::common::Sandbox;

const GATE: &str = "[[gate]]\nname = \"unit\"\nrun = \"true\"\n";

#[test]
fn each_mistake_gives_its_line_its_cause_and_the_way_out() {
    let project = Sandbox::with_config(GATE);
    for (config, expected) in [
        (format!("{GATE}timout = \"1m\"\n"), &["line 4", "`timout`", "`timeout`"][..]),
        (GATE.replace("[[gate]]", "[[gates]]"), &["line 1", "`gate`"]),
        (format!("stable_pases = 3\n{GATE}"), &["line 1", "`stable_passes`"]),
        (GATE.replace("[[gate]]", "[gate]"), &["[[gate]]"]),
        (GATE.replace("run = \"true\"\n", ""), &["line 1", "`run`"]),
        (GATE.replace("\"true\"", "“true”"), &["line 3", "curly quotes"]),
        (format!("{GATE}{GATE}"), &["line 5", "used twice"]),
        (format!("{GATE}timeout = \"soon\"\n"), &["line 4"]),
        (format!("{GATE}needs = [\"unit\"]\n"), &["line 4", "cycle"]),
        (format!("{GATE}needs = [\"uint\"]\n"), &["line 4", "unit"]),
        (format!("stable_passes = 0\n{GATE}"), &["line 1", "stable_passes"]),
        (format!("ignore = [\"[\"]\n{GATE}"), &["line 1", "ignore"]),
        (format!("version = 2\nnew_key = 1\n{GATE}"), &["version 2", "upgrade"]),
        ("[[page]]\nname = \"home\"\npath = \"/\"\n".into(), &["[[server]]"]),
        (format!("{GATE}min_tests = \"1\"\n"), &["line 4", "a whole number"]),
        (format!("```toml\n{GATE}```\n"), &["line 1", "code fence"]),
        (format!("{GATE}\"ｃｗｄ\" = \"a\"\n"), &["line 4", "write `cwd`"]),
        (format!("{GATE}\0"), &["line 4", "zero byte"]),
        (String::new(), &["[[gate]]"]),
        (format!("{GATE}#{}", "x".repeat(1 << 20)), &["limit"]),
    ] {
        project.write("harness.toml", &config);
        let error = project.json(&["verify"], 2)["error"].clone();
        let said =
            format!("{} {}", error["message"].as_str().unwrap(), error["hint"].as_str().unwrap());
        assert!(
            error["code"] == "config" && expected.iter().all(|words| said.contains(words)),
            "{expected:?} in {said}"
        );
    }
}

#[test]
fn a_byte_order_mark_crlf_and_utf16_read_like_a_clean_file() {
    let clean = "[[gate]]\nname = \"单元\"\nrun = \"\"\"\ntrue\ntest 1 = 1\n\"\"\"\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for bytes in
        [saved.clone().into_bytes(), saved.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        let project = Sandbox::with_config(clean);
        project.harness(&["verify"]).exits(0);
        project.write("harness.toml", bytes);
        let verify = project.json(&["verify"], 0);
        assert_eq!(
            (verify["checks"][0]["name"].as_str(), verify["findings"].as_array().unwrap().len()),
            (Some("单元"), 0)
        );
    }
}

#[test]
fn without_a_config_the_hint_is_init() {
    Sandbox::folder().harness(&["status"]).exits(2).says("harness init");
}
