//! What a command's text tells that its output can't.

mod and_lists;
mod closed_pipes;
mod dropped_codes;
pub mod makefile;
mod programs;
mod silence;
mod steps;

pub use and_lists::with_guarded_lists;
pub use closed_pipes::forgiving_prelude;
pub use dropped_codes::drops_one_of_several;
pub use programs::{package_script, runs_tests};
pub use silence::{Silence, silence};
pub use steps::{Step, named_files, steps};
