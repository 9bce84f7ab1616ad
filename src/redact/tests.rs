use base64::{Engine, engine::general_purpose::STANDARD};

use super::{MaskingStream, Redactor};

const SECRET: &str = "c0rrect horse/battery+staple&\"co\"";
const KEY_LINE: &str = "MC4CAQAwBQYDK2VwBCIEIFakeFakeFakeFakeFakeFakeFakeFakeFakeFake0123";

fn shapes(text: &str) -> String {
    Redactor::default().text(text)
}

fn knowing(name: &str, value: &str) -> Redactor {
    Redactor::default().with_variables([(name.to_owned(), value.to_owned())])
}

/// Built here, so that secret scanners leave this file alone.
fn token(prefix: &str) -> String {
    format!("{prefix}{}", "a1B2".repeat(9))
}

fn pem(body: &str) -> String {
    format!("-----BEGIN {0}-----\n{body}\n-----END {0}-----\n", "PRIVATE KEY")
}

#[test]
fn values_of_secret_looking_variables_are_masked() {
    for name in ["API_TOKEN", "PGPASSWORD", "npm_config__authToken", "STRIPE_KEY", "DB_PASS"] {
        assert_eq!(knowing(name, "hunter2").text("is hunter2."), "is [masked].", "{name}");
    }
    let url = knowing("DATABASE_URL", "postgres://app:s3cr%21et@db/app");
    assert_eq!(url.text("app at db with s3cr!et"), "app at db with [masked]");
}

#[test]
fn harmless_values_stay_readable() {
    for (name, value) in [
        ("USE_TOKEN", "true"),
        ("MAX_TOKENS", "100000"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/Keys/app.json"),
        ("SSH_AUTH_SOCK", "agent-17"),
        ("GIT_AUTHOR_NAME", "Some Body"),
        ("KEYBOARD", "us-intl-2"),
    ] {
        assert_eq!(knowing(name, value).text(value), value, "{name}");
    }
}

#[test]
fn encoded_forms_of_a_secret_are_masked() {
    let redactor = knowing("SECRET", SECRET);
    for form in [
        "c0rrect%20horse%2Fbattery%2Bstaple%26%22co%22",
        "c0rrect+horse%2Fbattery%2Bstaple%26%22co%22",
        r#"c0rrect horse/battery+staple&\"co\""#,
        "c0rrect horse/battery+staple&amp;&quot;co&quot;",
        "c0rrect \x1b[7mhorse\x1b[27m/battery+staple&\"co\"",
    ] {
        assert_eq!(redactor.text(&format!("<{form}>")), "<[masked]>");
    }
    for user in ["", "a:", "ab:", "abc:"] {
        let masked = redactor.text(&STANDARD.encode(format!("{user}{SECRET}\n")));
        assert!(masked.contains("[masked]") && masked.len() < 22, "{masked}");
    }
}

#[test]
fn tokens_urls_and_keys_are_masked_by_their_shape() {
    for prefix in ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "xoxb-", "npm_", "AIza"] {
        assert_eq!(shapes(&format!("t={}.", token(prefix))), "t=[masked].");
    }
    assert_eq!(shapes(&format!("{0}.{0}.{0}", token("eyJ"))), "[masked]");
    assert_eq!(shapes(&format!("\x1b[31m{}\x1b[0m", token("ghs_"))), "\x1b[31m[masked]\x1b[0m");
    assert_eq!(shapes(&token("Bearer ")), "Bearer [masked]");
    assert_eq!(shapes("https://me:p@ss@host/a@b"), "https://me:[masked]@host/a@b");
    assert_eq!(shapes(&pem(&format!("{KEY_LINE}\nAB=="))), pem("[masked]"));
    let cut_off = pem(KEY_LINE).replace("-----END", "next");
    assert!(shapes(&cut_off).contains("-----\n[masked]\nnext"));
}

#[test]
fn text_that_only_resembles_a_secret_is_kept() {
    for text in [
        "ssh://git@example.com/a.git http://localhost:3000/@vite/client",
        "task-0123456789abcdef0123456789 sk-button-primary-outlined-large",
        "npm_package_dependencies_some_long_name_here Bearer authentication-scheme",
        &pem("..."),
    ] {
        assert_eq!(shapes(text), text);
    }
}

#[test]
fn a_stream_masks_the_same_however_it_is_cut() {
    let redactor = knowing("SECRET", SECRET).with_secrets(["ab\ncd\nef".to_owned()]);
    let key = pem(&format!("{KEY_LINE}\n{KEY_LINE}"));
    let lines = format!("{SECRET} é\nab\ncd\nef ab\n{key}x://u:p@h {}\n", token("ghp_"));
    let one_line = format!("{SECRET} é {} ", token("ghp_")).repeat(3000);
    let mut random = fastrand::Rng::with_seed(1);
    for (text, largest_piece) in [(lines.repeat(30), 9), (lines.repeat(30), 900), (one_line, 9000)]
    {
        let (mut stream, mut masked, mut rest) =
            (MaskingStream::new(redactor.clone()), Vec::new(), text.as_bytes());
        while !rest.is_empty() {
            let piece = rest.split_off(..random.usize(1..=largest_piece.min(rest.len()))).unwrap();
            masked.extend(stream.push(piece));
        }
        masked.extend(stream.finish());
        let masked = String::from_utf8(masked).unwrap();
        assert!(masked == redactor.text(&text) && !masked.contains("horse"));
    }
}

#[test]
fn no_text_makes_masking_panic() {
    let key = pem(KEY_LINE);
    let marks = ["://", "@", ":", "\x1b", "[", "]", "\n", "é", "sk-", "\\", "\"", "%3D", "%3F"];
    let starts = ["?token=", "\"token\":", &key[..27], &key[9..], &SECRET[3..17], SECRET];
    let parts = [&marks[..], &starts].concat();
    let (redactor, mut random) = (knowing("SECRET", SECRET), fastrand::Rng::with_seed(2));
    for _ in 0..2000 {
        let text: String = (0..8).map(|_| parts[random.usize(..parts.len())]).collect();
        assert!(!redactor.with_credentials_in(&text).text(&text).contains(SECRET));
    }
}

#[test]
fn a_name_made_of_words_is_no_token() {
    for name in [
        "sk_test_keys_are_refused_in_production",
        "sk_live_keysAreRefusedInStaging",
        "whsec_signatures_v2_return_401",
        "github_pat_IS_READ_FROM_THE_ENVIRONMENT",
    ] {
        assert_eq!(shapes(name), name);
    }
    for secret in [token("sk_test_"), format!("xoxb-{}-words", "1234".repeat(3))] {
        assert_eq!(shapes(&secret), "[masked]");
    }
}

#[test]
fn values_of_secret_looking_flags_are_masked() {
    let setting = |command: &str| Redactor::default().setting(command);
    for command in [
        "up --token ?; ls",
        "up --api-key=?&&ls",
        "mvn -Ddb.password=? test",
        "PGPASSWORD=? psql",
        "sh -c 'up --auth ? now'",
    ] {
        assert_eq!(setting(&command.replace('?', "a9Lit77Abc")), command.replace('?', "[masked]"));
    }
    assert_eq!(setting("up --password 'two $words;'"), "up --password '[masked]'");
    for command in [
        "up --token $DEPLOY_TOKEN --secret \"$(cat file1)\"",
        "up --token --verbose2 --token-file token1.txt --max-tokens 1000000000",
        "jest --pass-with-no-tests a9Lit77Abc --no-auth a9Lit77Abc",
        "up --auth tests/test_login.py --key created_at",
    ] {
        assert_eq!(setting(command), command);
    }
}

#[test]
fn credentials_in_a_query_or_a_fragment_are_masked() {
    for address in [
        "/cb?access_token=@&state=open",
        "https://example.com/#id_token=@",
        "GET /file?a=1&X-Amz-Signature=@: 200",
        "<a href=\"/?a=1&amp;apiKey=@\">",
        r#"{"next":"/?a=1\u0026code=@"}"#,
        "/login?next=%2Fcb%3Ftoken%3D@%26page%3D2",
        "(see /?user[password]=@).",
        "/?tokens[]=@&sid=@",
    ] {
        let masked = shapes(&address.replace('@', "q8Zr41Lm0aXw77"));
        assert_eq!(masked, address.replace('@', "[masked]"));
    }
    assert_eq!(shapes("/?password=letmein&a=1"), "/?password=[masked]&a=1");
    for text in [
        "/?key=created_at&code=SKU-12345-AB&token=expired&max_tokens=1000000000",
        "/?token=${API_TOKEN}&secret=$SECRET_1&password={password}&token=[masked]",
        "token=q8Zr41Lm0aXw77 if a&&token==q8 {}",
    ] {
        assert_eq!(shapes(text), text);
    }
}

#[test]
fn credentials_in_a_servers_json_are_masked_also_without_their_names() {
    let masked = |text: &str| Redactor::default().with_credentials_in(text).text(text);
    for text in [
        r#"{"tokens": ["word", "@"], "n": 1} is @"#,
        "{\n \"api_keys\" : [\n  [\"@\"]\n ],\n \"id\": \"0123456789abcdef\"\n}",
        r#"{"credentials": {"expires": "2027-01-01T10:00:00Z", "n": 1, "refresh": "@"}}"#,
        r#"{"token": null, "user": {"password": "@"}, "cut": {"secret": "@"#,
        "/cb?token=@ shows @",
    ] {
        assert_eq!(masked(&text.replace('@', "q8Zr41Lm0aXw77")), text.replace('@', "[masked]"));
    }
    assert_eq!(masked(r#"{"secret":"a1\/b2\"c3"} a1/b2"c3"#), r#"{"secret":"[masked]"} [masked]"#);
    let many: String = (0..900).map(|n| format!(r#"{{"token":"q8Zr{n}x"}}"#)).collect();
    assert!(!masked(&many).contains("q8Zr"));
    let of_a_test = r#"- "token": "q8Zr41Lm0aXw77""#;
    assert_eq!(shapes(of_a_test), of_a_test);
}

#[test]
fn what_a_runner_leaves_of_a_secret_is_masked() {
    let secret = "FakeAbcdefghijklmnopqrstuvwxyz0123456789ABCDEFGH";
    let redactor = knowing("API_TOKEN", secret);
    for (form, pieces) in [
        ("{'authorization': '@[103 chars]yyy'}", [0..41, 0..0]),
        ("'[30 chars]@' != 'z'", [39..48, 0..0]),
        ("assert '@...@' == 'z'", [0..12, 35..48]),
        ("FAILED t.py::a - assert '@...", [0..8, 0..0]),
        ("Received: \"…@…\"", [20..34, 0..0]),
        ("  left: \"@\n    @\"", [0..37, 37..48]),
    ] {
        let cut =
            pieces.into_iter().fold(form.to_owned(), |it, at| it.replacen('@', &secret[at], 1));
        assert_eq!(redactor.text(&cut), form.replace('@', "[masked]"));
    }
    let wrapped = STANDARD.encode(secret);
    assert_eq!(
        redactor.text(&format!("{}\n{}", &wrapped[..40], &wrapped[40..])),
        "[masked]\n[masked]"
    );
    assert_eq!(knowing("SECRET", "口令是芝麻开门吧").text("口令是芝麻…"), "[masked]…");
}

#[test]
fn any_long_piece_of_a_random_secret_is_masked_wherever_it_stands() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let secret: String = (0..60).map(|_| random.alphanumeric()).collect();
        let (start, lead) = (random.usize(..40), " ".repeat(random.usize(..9)));
        let text = format!("{lead}<{}>", &secret[start..start + random.usize(16..20)]);
        assert_eq!(knowing("SECRET", &secret).text(&text), format!("{lead}<[masked]>"), "{text}");
    }
}

#[test]
fn ordinary_text_that_shares_words_with_a_secret_is_kept() {
    for (secret, text) in [
        ("local-development-database-password", "the development-database is local-development"),
        ("password123", "enter the password"),
        ("test-secret-key-for-testing", "test test-secret-key ... ok"),
        ("https://hooks.example.com/T01/q8Zr41Lm0aXw77", "https://hooks.example.com/help"),
        ("http://127.0.0.1:3000", "http://127.0.0.1:3999/"),
        ("q8Zr0000000000000000", "id 0000000000000000"),
        (r#"{"seen":"2027-01-01T10:00:00Z"}"#, "at 2027-01-01T10:00:00Z"),
    ] {
        assert_eq!(knowing("SECRET", secret).text(text), text);
    }
}

#[test]
fn a_name_and_its_value_stay_together_where_a_long_line_is_cut() {
    let line = "/?token=q8Zr41Lm0aXw77 ".repeat(4000);
    for shift in 0..23 {
        let mut stream = MaskingStream::new(Redactor::default());
        let masked =
            [stream.push(&line.as_bytes()[..line.len() - shift]), stream.finish()].concat();
        assert!(masked.starts_with("/?token=[masked] ".repeat(3999).as_bytes()), "{shift}");
    }
}
