//! Each test runner has a file here, and is recognised by its output alone.

mod ava;
mod bats;
mod bun;
mod cargo;
mod ctest;
mod deno;
mod dotnet;
mod format;
mod go;
mod go_json;
mod gradle;
mod jasmine;
mod jest;
mod meson;
mod minitest;
mod mocha;
mod nextest;
mod node;
mod outline;
mod phpunit;
mod playwright;
mod prelude;
mod prove;
mod pytest;
mod rspec;
mod surefire;
mod tap;
mod tap_spec;
mod tape;
mod test_unit;
mod tracker;
mod unittest;
mod uvu;
mod vitest;
mod words;

pub use format::{FailureMarker, OutputFormat, OutputParser};
pub use go_json::printed as printed_by_go;
pub use tracker::RunTracker;
pub use words::{is_hook, is_script};

pub const CARGO: &str = cargo::FORMAT.name;

pub const FORMATS: [&OutputFormat; 29] = [
    &ava::FORMAT,
    &bats::FORMAT,
    &bun::FORMAT,
    &cargo::FORMAT,
    &ctest::FORMAT,
    &deno::FORMAT,
    &dotnet::FORMAT,
    &go::FORMAT,
    &go_json::FORMAT,
    &gradle::FORMAT,
    &jasmine::FORMAT,
    &jest::FORMAT,
    &meson::FORMAT,
    &minitest::FORMAT,
    &mocha::FORMAT,
    &nextest::FORMAT,
    &node::FORMAT,
    &phpunit::FORMAT,
    &playwright::FORMAT,
    &prove::FORMAT,
    &pytest::FORMAT,
    &rspec::FORMAT,
    &surefire::FORMAT,
    &tap::FORMAT,
    &tap_spec::FORMAT,
    &test_unit::FORMAT,
    &unittest::FORMAT,
    &uvu::FORMAT,
    &vitest::FORMAT,
];

/// Lists the formats in which the runner of this name writes.
pub fn formats_of(name: &str) -> impl Iterator<Item = &'static OutputFormat> {
    let also = (name == node::NAME).then_some(&tap::FORMAT);
    FORMATS
        .into_iter()
        .chain([&tap::TAPE_FORMAT])
        .filter(move |format| format.name == name)
        .chain(also)
}

/// Says whether the command prints nothing at all when it finds no tests.
pub fn is_silent_when_empty(command: &str) -> bool {
    playwright::is_silent_when_empty(command) || test_unit::is_silent_when_empty(command)
}
