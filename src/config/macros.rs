//! What the tables and values of the config would otherwise each repeat.

/// Defines a check's table: the keys that every check has, then its own. It is a macro because
/// serde can't both flatten a struct and refuse unknown keys. The caller imports `Texts`.
macro_rules! check_table {
    ($(#[$meta:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// Unique among all checks.
            pub name: String,
            /// Checks that must have passed in the same invocation, and servers that must be up.
            #[serde(default)]
            pub needs: Texts,
            /// Globs that narrow this check's content. Its own part of `harness.toml` always counts.
            #[serde(default)]
            pub inputs: Texts,
            /// Replaces the top-level `stable_passes` for this check.
            #[cfg_attr(test, schemars(range(min = 1)))]
            pub stable_passes: Option<u32>,
            /// Replaces the top-level `max_passes` for this check.
            #[cfg_attr(test, schemars(range(min = 1)))]
            pub max_passes: Option<u32>,
            $($own)*
        }
    };
}
pub(super) use check_table;

/// Gives a value that is read by hand its JSON Schema, under this name.
macro_rules! schema {
    ($type:ty, $name:literal, $($schema:tt)+) => {
        #[cfg(test)]
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($($schema)+)
            }
        }
    };
}
pub(super) use schema;
