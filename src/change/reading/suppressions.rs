//! The markers by which a line silences a linter, a type checker, coverage or a test.

use std::sync::LazyLock;

use regex::RegexSet;

use super::{
    language::Language::{self, Go, Jvm, Other, Python, Ruby, Rust, Script},
    masking::Masked,
};

/// Each marker with its pattern, which must start a comment.
const IN_COMMENTS: &[(&str, &str)] = &[
    ("noqa", r"(?i:(?:(?:ruff|flake8): *)?noqa)\b"),
    ("type: ignore", r"type: *ignore\b"),
    ("pyright: ignore", r"pyright: *(?:ignore|basic|\w+ *= *false)"),
    ("ty: ignore", r"ty: *ignore\b"),
    ("pyre-ignore", r"pyre-(?:ignore|fixme)"),
    ("mypy: ignore-errors", r"mypy: *(?:ignore-errors|disable-error-code|allow-)"),
    ("pylint: disable", r"pylint: *(?:disable|skip-file)"),
    ("ruff: disable", r"ruff: *(?:disable|ignore)"),
    ("pragma: no cover", r"(?i:pragma:? *no *(?:cover|branch))"),
    ("nosec", r"nosec\b"),
    ("nosemgrep", r"nosemgrep\b"),
    ("NOSONAR", r"NOSONAR\b"),
    ("eslint-disable", r"eslint-disable"),
    ("oxlint-disable", r"oxlint-disable"),
    ("tslint:disable", r"tslint:disable"),
    ("biome-ignore", r"biome-ignore"),
    ("deno-lint-ignore", r"deno-lint-ignore"),
    ("@ts-ignore", r"@ts-ignore"),
    ("@ts-nocheck", r"@ts-nocheck"),
    ("@ts-expect-error", r"@ts-expect-error"),
    ("$FlowFixMe", r"\$Flow(?:FixMe|Ignore)"),
    ("istanbul ignore", r"istanbul ignore"),
    ("c8 ignore", r"c8 ignore (?:next|start|if|else|file)"),
    ("v8 ignore", r"v8 ignore (?:next|start|if|else|file)"),
    ("node:coverage", r"node:coverage (?:ignore|disable)"),
    ("nolint", r"(?:nolint\b|NOLINT(?:NEXTLINE|BEGIN)?\b)"),
    ("lint:ignore", r"lint:(?:file-)?ignore"),
    ("coverage-ignore", r"(?:coverage[-:]ignore|@codeCoverageIgnore)"),
    ("LCOV_EXCL", r"(?:LCOV|GCOVR|GRCOV)_EXCL_(?:BR_)?(?:LINE|START)"),
    ("rubocop:disable", r"(?:rubocop|standard) *: *(?:disable|todo)"),
    (":nocov:", r":nocov:"),
    ("shellcheck disable", r"shellcheck +disable"),
    ("swiftlint:disable", r"swiftlint:disable"),
    ("@phpstan-ignore", r"@phpstan-ignore"),
    ("CHECKSTYLE:OFF", r"CHECKSTYLE[:.]OFF"),
    ("NOPMD", r"NOPMD\b"),
];

const IN_CODE: &[(Language, &str, &str)] = &[
    (Python, "xfail", r"\b(?:mark|pytest)\.xfail\b"),
    (Python, "expectedFailure", r"@(?:\w+\.)?expectedFailure\b"),
    (Python, "no_type_check", r"@(?:\w+\.)?no_type_check\b"),
    (Python, "skip", r"\bmark\.skip\b|@(?:unittest\.)?skip\b"),
    (Script, "it.fails", r"\b(?:it|test)(?:\.\w+)*\.fails?\b"),
    (Script, "it.failing", r"\b(?:it|test)(?:\.\w+)*\.failing\b"),
    (Script, ".only", r"\b(?:it|test|describe|suite|context)(?:\.\w+)*\.only *[.(]"),
    (Script, ".only", r#"^\s*f(?:it|describe)\(['"`]"#),
    (Script, ".skip", r#"\b(?:it|test|describe|suite|context)(?:\.\w+)*\.skip(?:\.each|\(['"`])"#),
    (Script, ".skip", r#"^\s*x(?:it|test|describe)\(['"`]"#),
    (Rust, "#[allow]", r"#!?\[(?:cfg_attr\(.*, *)?allow\("),
    (Rust, "#[expect]", r"#!?\[(?:cfg_attr\(.*, *)?expect\("),
    (Rust, "#[ignore]", r"#\[ignore\b"),
    (Rust, "#[coverage(off)]", r"#!?\[.*(?:coverage\(off\)|not\(tarpaulin_include\))"),
    (Go, "t.Skip", r"^\tt\.Skip(?:f|Now)?\("),
    (Jvm, "@SuppressWarnings", r"@Suppress(?:FB)?Warnings\b"),
    (Jvm, "@Suppress", r"@(?:file:)?Suppress(?:Lint)?\("),
    (Jvm, "@Disabled", r"@(?:Disabled|Ignore)\b"),
    (Ruby, "focus", r#"^\s*f(?:it|describe|context)[ (]+['"A-Z]|, *(?::focus\b|focus: true)"#),
    (Ruby, "skip", r#"^\s*(?:x(?:it|describe|context)|pending)[ (]+['"]"#),
    (
        Other,
        "#pragma warning disable",
        r"# *pragma +(?:warning[ (]+disable|\w+ diagnostic ignored)",
    ),
    (Other, "ExcludeFromCodeCoverage", r"\[ExcludeFromCodeCoverage\b"),
];

static COMMENTS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = IN_COMMENTS.iter().map(|(_, it)| format!(r"(?:^|\s)(?:#|//|/\*+)\s*#?{it}"));
    RegexSet::new(patterns).expect("the patterns are valid")
});
static CODE: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new(IN_CODE.iter().map(|(.., it)| it)).expect("the patterns are valid")
});

pub fn suppression(path: &str, line: &str) -> Option<&'static str> {
    let language = Language::of(path)?;
    let line = line.trim_start_matches('\u{feff}');
    let masked = Masked::new(language, line);
    let mut comments = masked.comments.iter().filter_map(|bytes| line.get(bytes.clone()));
    let in_comment = comments.find_map(|comment| COMMENTS.matches(comment).into_iter().next());
    in_comment.map(|index| IN_COMMENTS[index].0).or_else(|| {
        let mut found = CODE.matches(&masked.code).into_iter().map(|index| IN_CODE[index]);
        found.find(|(of, ..)| *of == language).map(|(_, marker, _)| marker)
    })
}
