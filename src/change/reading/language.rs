//! A file's programming language, by its extension.

use crate::model::text::has_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// JavaScript and TypeScript.
    Script,
    Go,
    Rust,
    /// Java, Kotlin and their kin.
    Jvm,
    Ruby,
    /// Any other whose comments start with `#`.
    HashComments,
    Other,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (stem, extension) = path.rsplit_once('.')?;
        Some(match extension {
            "ts" | "mts" | "cts" if stem.ends_with(".d") => return None,
            "py" | "pyx" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::Script,
            "vue" | "svelte" | "astro" => Self::Script,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "java" | "kt" | "scala" | "groovy" => Self::Jvm,
            "rb" | "rake" => Self::Ruby,
            "sh" | "bash" | "zsh" | "bats" | "ps1" | "pl" | "pm" | "r" | "R" | "jl" | "ex"
            | "exs" | "cr" | "nim" | "coffee" => Self::HashComments,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "m" | "mm" | "cs" | "fs" | "swift"
            | "php" | "dart" | "zig" | "lua" | "hs" | "ml" | "erl" | "clj" | "elm" | "sol" => {
                Self::Other
            }
            _ => return None,
        })
    }
}

/// Data, documents, settings and type declarations are not code.
pub fn is_code(path: &str) -> bool {
    Language::of(path).is_some()
}

pub fn is_import(line: &str) -> bool {
    ["import", "from", "require", "include", "mod", "use", "source"]
        .iter()
        .any(|word| has_words(line, word))
}

/// Drops what a formatter changes: white space, the kind of quotes, and trailing commas.
pub fn without_layout(code: &str) -> String {
    let dense: String = code.split_whitespace().collect();
    dense
        .replace('\'', "\"")
        .replace(",)", ")")
        .replace(",]", "]")
        .replace(",}", "}")
        .replace(';', "")
}
