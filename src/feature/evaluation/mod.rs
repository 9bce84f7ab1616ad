//! Rounds of evaluation: fresh evidence, one judge's scores, and the report.

mod evidence;
mod finish;
mod judge;
mod report;
mod round;
mod start;

pub use finish::finish;
pub use judge::{JudgeRequest, Score, record_judgements};
pub use report::{as_list, failure_causes, in_short, report_path};
pub use round::{live_round, standing_judges, unjudged_items};
pub use start::{open, prepare};
