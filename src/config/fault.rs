//! A rule that a well-typed config breaks, and the rules that several tables share.

use super::globs::Globs;

pub type Validity = Result<(), Fault>;

pub struct Fault {
    /// The table's name, and its index among the tables of that name, lead to the line.
    pub table: Option<(String, usize)>,
    pub key: &'static str,
    pub message: String,
    pub hint: String,
}

pub fn refuse(key: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Validity {
    Err(Fault { table: None, key, message: message.into(), hint: hint.into() })
}

impl Fault {
    pub fn within(self, table: impl ToString, index: usize) -> Self {
        Self { table: Some((table.to_string(), index)), ..self }
    }
}

pub fn validate_globs(key: &'static str, globs: &[String]) -> Validity {
    for glob in globs {
        let cause = match glob.trim() {
            "" => Some("it is empty".to_owned()),
            negated if negated.starts_with('!') => Some("`!` is not supported".to_owned()),
            _ => Globs::of_files("", std::slice::from_ref(glob)).err(),
        };
        if let Some(cause) = cause {
            let hint = "write it with forward slashes, like \"docs/**\" or \"*.md\"";
            return refuse(key, format!("\"{glob}\" in `{key}` is not a glob: {cause}"), hint);
        }
    }
    Ok(())
}

pub fn validate_count(key: &'static str, count: u32) -> Validity {
    if count == 0 {
        let message = format!("`{key}` is 0, and it must be at least 1");
        return refuse(key, message, format!("write: {key} = 1"));
    }
    Ok(())
}

pub fn validate_cap(max_passes: Option<u32>, stable_passes: u32) -> Validity {
    let Some(cap) = max_passes.filter(|cap| *cap < stable_passes) else { return Ok(()) };
    let message = format!("`max_passes` is {cap}, which is below `stable_passes`");
    refuse("max_passes", message, format!("make it {stable_passes} or more"))
}
