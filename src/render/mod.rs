//! Replies in, words out. The caller writes them, and nothing reads them back.

pub mod check_claim;
mod claim;
pub mod feature;
mod finding;
pub mod github;
pub mod hook;
pub mod html;
pub mod junit;
pub mod markdown;
mod notice;
mod outline;
mod probe;
pub mod progress;
mod quarantine;
mod receipt;
mod replies;
mod review;
mod summary;
pub mod terminal;
pub mod text;
mod verdict;
mod wording;

pub use wording::English;
