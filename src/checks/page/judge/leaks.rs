//! Texts that a program let through by mistake: raw values, message keys and broken encodings.

use std::sync::LazyLock;

use regex::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(^|[^"'“‘`])(\[object [A-Z][A-Za-z]+\]|<[A-Za-z_.]+ object at 0x|<(bound|built-in) method |<QuerySet \[|#<[A-Z][A-Za-z:]+:0x)"#,
    )
});
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(^|[^A-Za-z"'“‘`.-])(NaN|undefined|Invalid [dD]ate|null null)($|[^A-Za-z"'”’`(])|\{\{ ?[A-Za-z_][A-Za-z0-9_.]* ?\}\}|^(Hello|Hi|Welcome( back)?),? (null|None)[.!]?$"#,
    )
});
/// In these, the word is meant.
static ABOUT_VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"undefined (behavio|variable|reference|symbol|method|index|function|value|name)|( |^)(is|are|be|or|returns?|means) (NaN|undefined)",
    )
});
static KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[A-Za-z][A-Za-z0-9_-]+([.:][A-Za-z][A-Za-z0-9_-]+)+ ?[:*]?$"));
static FILE_OR_HOST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\.([a-z0-9]{2}|com|org|net|dev|app|edu|gov|info|local|test|html?|json|ya?ml|toml|xml|txt|csv|pdf|png|jpe?g|gif|svg|zip|docx?|xlsx?|css|[jt]sx|vue|php|log|lock|ini|cfg|conf|exe|mp[34])$",
    )
});
static MISSING_MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)translation missing: [a-z-]+\.|\[missing "[^"]+" translation\]|^\?\?\??[a-z_.]+\?\?\??$|^__MSG_[a-z_]+__$"#,
    )
});
/// UTF-8 that was read as Windows-1252 is a lead byte's letter, then a continuation byte's sign.
static MOJIBAKE: LazyLock<Regex> = LazyLock::new(|| {
    let next = r"[\x{80}-\x{bf}€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]";
    pattern(&format!(
        r"\x{{fffd}}|[ÃÂ][\x{{a1}}-\x{{bf}}]|â€{next}?|([ÐÑ]{next}){{2}}|[ãäåæçèé]{next}{{2}}[ãäåæçèéï]{next}|ðŸ"
    ))
});

/// A sentence that holds such a word is more likely about it.
const MOST_WORDS: usize = 10;

pub fn is_leaked_value(text: &str, is_about_code: bool) -> bool {
    let is_short = text.split_whitespace().count() <= MOST_WORDS;
    OBJECT.is_match(text) && (is_short || !is_about_code)
        || (is_short && !is_about_code && VALUE.is_match(text) && !ABOUT_VALUES.is_match(text))
}

/// Gives the number of its parts, if it reads like `orders.list.title`.
pub fn message_key(text: &str) -> Option<usize> {
    (KEY.is_match(text) && !FILE_OR_HOST.is_match(text))
        .then(|| text.trim_end_matches(':').split(['.', ':']).count())
}

pub fn is_missing_message(text: &str) -> bool {
    MISSING_MESSAGE.is_match(text)
}

pub fn is_mojibake(text: &str) -> bool {
    MOJIBAKE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_leak_differs_from_talk_of_one() {
        for (text, is_leak) in [
            ("[object Object]", true),
            ("Total: $NaN", true),
            ("Hello, undefined!", true),
            ("undefined items", true),
            ("Due Invalid Date", true),
            ("{{ user.name }}", true),
            ("<Order object at 0x7f3a>", true),
            ("Nancy Nanda", false),
            ("Avoiding undefined behavior", false),
            ("The result is NaN", false),
            ("It prints \"[object Object]\"", false),
            ("None", false),
        ] {
            assert_eq!(is_leaked_value(text, false), is_leak, "{text}");
        }
        assert!(!is_leaked_value("undefined", true));
    }

    #[test]
    fn a_message_key_differs_from_a_file_or_a_host() {
        for (text, parts) in [
            ("prefs.page.title", Some(3)),
            ("common:save", Some(2)),
            ("HOME.TITLE", Some(2)),
            ("report.csv", None),
            ("shop.example.com", None),
            ("Node.js", None),
            ("v1.2.3", None),
            ("e.g.", None),
        ] {
            assert_eq!(message_key(text), parts, "{text}");
        }
    }

    #[test]
    fn mojibake_differs_from_accents() {
        for (text, is_broken) in [
            ("CafÃ©", true),
            ("Itâ€™s here", true),
            ("Caf\u{fffd}", true),
            ("è®¢å\u{8d}•", true),
            ("SÃO PAULO", false),
            ("Âge « été »", false),
        ] {
            assert_eq!(is_mojibake(text), is_broken, "{text}");
        }
    }
}
