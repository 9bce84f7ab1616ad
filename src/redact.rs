//! Masks secrets before anything is stored or shown.

const MASK: &str = "[masked]";

#[derive(Clone, Default)]
pub struct Redactor {
    secrets: Vec<String>,
}

impl Redactor {
    /// Also masks the values of those variables that look secret.
    pub fn with_variables(&self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let looks_secret =
            |name: &str| ["TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.contains(word));
        self.with_secrets(
            variables.into_iter().filter(|(name, _)| looks_secret(name)).map(|(_, value)| value),
        )
    }

    /// Also masks these values, whatever they look like.
    pub fn with_secrets(&self, values: impl IntoIterator<Item = String>) -> Self {
        let mut secrets = self.secrets.clone();
        secrets.extend(values.into_iter().filter(|value| !value.is_empty()));
        Self { secrets }
    }

    pub fn text(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}
