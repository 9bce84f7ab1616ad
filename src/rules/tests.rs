//! The rules as tables.

use super::{
    assess::{CheckFacts, EvidenceOrigin, Facts, assess},
    done::{DoneRefusal, admit},
    suite::{Suite, Suites, compare},
    turn::{Stop, Turn, TurnEnd},
    weakening::{config_findings, test_findings},
};
use crate::{
    config::Config,
    model::{
        Action, CommitId, ContentHash, Counts, Finding, Policy, RunReport, Since, Status, Streak,
        TestNames, Verdict,
    },
};

fn policy(config: &str) -> Policy {
    Config::parse(config.as_bytes()).unwrap().policy(&|text| text.to_owned())
}

/// Each check has a latest status and a streak, and requires two passes.
fn facts(checks: &[(Status, u32)]) -> Facts {
    let check = |&(status, passes): &(Status, u32)| CheckFacts {
        declaration: policy("[[gate]]\nname = 'unit'\nrun = 'a'").checks.remove(0),
        runs: match status {
            Status::Stale | Status::Missing => Vec::new(),
            _ => vec![RunReport { status, ..RunReport::default() }],
        },
        streak: Streak { passes, required: 2, ..Streak::default() },
        ran_on_other_content: status == Status::Stale,
    };
    Facts { checks: checks.iter().map(check).collect(), ..Facts::default() }
}

fn ids(findings: &[Finding]) -> String {
    findings.iter().map(|finding| finding.id().0).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_verdict_is_that_of_the_worst_check() {
    use Status::{Error, Fail, Fallback, Interrupted, Missing, Pass, Stale, Void};
    for (checks, verdict, action) in [
        (&[][..], Verdict::Missing, Action::Verify),
        (&[(Pass, 2), (Pass, 3)], Verdict::Stable, Action::None),
        (&[(Pass, 2), (Pass, 1)], Verdict::Unstable, Action::Verify),
        (&[(Interrupted, 2)], Verdict::Unstable, Action::Verify),
        (&[(Pass, 1), (Missing, 0)], Verdict::Missing, Action::Verify),
        (&[(Missing, 0), (Stale, 0)], Verdict::Stale, Action::Verify),
        (&[(Stale, 0), (Void, 2)], Verdict::Void, Action::Fix),
        (&[(Void, 0), (Error, 2)], Verdict::Error, Action::Fix),
        (&[(Error, 0), (Fail, 0)], Verdict::Failed, Action::Fix),
        (&[(Pass, 2), (Fallback, 0)], Verdict::Failed, Action::Fix),
    ] {
        let assessment = assess(facts(checks));
        assert_eq!((assessment.verdict, assessment.next.action), (verdict, action), "{checks:?}");
    }
}

#[test]
fn any_problem_makes_stable_evidence_untrusted() {
    for (origin, action) in
        [(EvidenceOrigin::Ledger, Action::Audit), (EvidenceOrigin::Bundles, Action::ReplaceBundle)]
    {
        let problems = vec!["a log was changed".to_owned()];
        let assessment = assess(Facts { origin, problems, ..facts(&[(Status::Pass, 2)]) });
        assert_eq!((assessment.verdict, assessment.next.action), (Verdict::Untrusted, action));
    }
}

#[test]
fn done_is_refused_for_the_first_cause_that_applies() {
    let finding = Finding::DoneRecordDamaged { problem: String::new() };
    let (id, commit, paths) = (finding.id(), CommitId("c".into()), vec!["a".to_owned()]);
    let (whole, partial) = (Some((commit.clone(), vec![])), Some((commit.clone(), paths.clone())));
    for (passes, given, waived, expected) in [
        (1, None, &[][..], Err(DoneRefusal::BadCommit)),
        (1, partial.clone(), &[&id], Err(DoneRefusal::NotVerified)),
        (2, partial, &[], Err(DoneRefusal::Uncommitted(commit.clone(), paths))),
        (2, whole.clone(), &[], Err(DoneRefusal::Weakened(vec![finding.clone()]))),
        (2, whole, &[&id], Ok(commit)),
    ] {
        let facts = Facts { findings: vec![finding.clone()], ..facts(&[(Status::Pass, passes)]) };
        assert_eq!(admit(&assess(facts), given, |id| waived.contains(&id)), expected);
    }
}

#[test]
fn a_config_may_tighten_and_not_loosen() {
    let before = policy("gate = [{ name = 'a', run = 'x' }, { name = 'b', run = 'y' }]");
    for (now, expected) in [
        (
            "gate = [{ name = 'b', run = 'y' }, { name = 'a', run = ['x', 'z'], timeout = '1s' }]",
            "",
        ),
        ("gate = [{ name = 'a', run = 'x' }]", "check-removed:b"),
        ("gate = [{ name = 'a', run = 'x' }, { name = 'c', run = 'y' }]", "check-removed:b"),
        (
            "gate = [{ name = 'a', run = 'true' }, { name = 'b', run = 'y', cwd = 'o' }]",
            "run:a cwd:b",
        ),
        (
            "stable_passes = 1\nignore = 'src'\ngate = [{ name = 'a', run = 'x' }, { name = 'b', run = 'y', stable_passes = 2 }]",
            "ignore stable_passes:a",
        ),
    ] {
        assert_eq!(ids(&config_findings(&before, &policy(now))), expected, "{now}");
    }
}

/// Reads "unit: a b !red ~skipped; e2e: c". With `?` among them, the runner names no pass.
fn suites(text: &str) -> Suites {
    let suite = |gate: &str| {
        let (name, tests) = gate.split_once(':').unwrap();
        let marked = |mark: &str| {
            let tests = tests.split_whitespace().filter_map(|it| it.strip_prefix(mark));
            Vec::from_iter(tests.filter(|it| !it.starts_with(['!', '~', '?'])).map(str::to_owned))
        };
        let (mut passed, failed, skipped) = (marked(""), marked("!"), marked("~"));
        let count = |names: &[String]| names.len() as u64;
        let counts = Counts {
            passed: count(&passed),
            failed: count(&failed),
            skipped: count(&skipped),
            flaky: 0,
        };
        let all_passed_named = !tests.contains('?');
        passed.retain(|_| all_passed_named);
        let names = TestNames { passed, failed, skipped, all_passed_named, ..TestNames::default() };
        (name.trim().to_owned(), Suite { counts: Some(counts), names })
    };
    text.split(';').map(suite).collect()
}

#[test]
fn a_suite_may_grow_and_move_and_not_shrink() {
    for (before, now, expected, gone) in [
        ("u: a b ~old", "u: a b c old", "", ""),
        ("u: a b", "u: a", "fewer-tests:u", "b"),
        ("u: a b", "u: a c", "", "b"),
        ("u: a b ?", "u: a ?", "fewer-tests:u", ""),
        ("u: x.py::a x.py::b", "u: y.py::a x.py::b", "", ""),
        ("u: x.py::a x.py::b; e: c", "u: x.py::a; e: c y.py::b", "", ""),
        ("u: a b; e: b", "u: a; e: b", "fewer-tests:u", "b"),
        ("u: a[1] a[2]", "u: a[1] a[3]", "", ""),
        ("u: a b", "u: a ~b c", "newly-skipped:u", ""),
        ("u: a b ?", "u: a ~b c ?", "newly-skipped:u", ""),
        ("u: a", "u: a ~b", "", ""),
        ("u: a ?", "u: a ~new ?", "", ""),
        ("u: a ~rejects_Password1", "u: a ~rejects_[masked]", "", ""),
        ("u: a !b", "u: a b", "", ""),
        ("u: a !x::b", "u: a y::b", "", ""),
        ("u: a !b", "u: a c", "failing-test-gone:u", ""),
        ("u: a[1] !a[2]", "u: a[1] a[3]", "failing-test-gone:u", ""),
        (
            "u: parser::tests::basic !tests::basic",
            "u: parser::tests::basic c",
            "failing-test-gone:u",
            "",
        ),
        ("u: basic !basic", "u: basic c", "failing-test-gone:u", ""),
    ] {
        let differences = compare(&suites(before), &suites(now), &|name| name == "new");
        let since = Since { base: CommitId::default(), commit: None };
        let findings = differences
            .iter()
            .flat_map(|(gate, it)| test_findings(gate, it, &it.failing_unnamed, &since));
        assert_eq!(ids(&Vec::from_iter(findings)), expected, "{before} to {now}");
        assert_eq!(differences["u"].gone.join(" "), gone, "{before} to {now}");
    }
}

#[test]
fn a_turn_is_sent_back_only_for_its_own_unverified_changes() {
    for (began_on, refusals, status, expected) in [
        ("now", 0, Status::Stale, TurnEnd::Allowed),
        ("before", 0, Status::Pass, TurnEnd::Allowed),
        ("before", 0, Status::Stale, TurnEnd::Blocked),
        ("before", 2, Status::Fail, TurnEnd::Blocked),
        ("before", 3, Status::Fail, TurnEnd::GivenUp),
        ("now", 4, Status::Fail, TurnEnd::GivenUp),
        ("before", 4, Status::Fail, TurnEnd::Blocked),
    ] {
        let assessment =
            assess(Facts { content: ContentHash("now".into()), ..facts(&[(status, 2)]) });
        let turn =
            Turn { began_on: Some(ContentHash(began_on.into())), refusals, ..Turn::default() };
        let (end, _) = turn.end(&assessment, Stop::default());
        assert_eq!(end, expected, "{began_on} {refusals} {status}");
    }
}

#[test]
fn what_an_agent_says_and_who_else_works_decide_how_a_changed_turn_ends() {
    let plain = Stop::default();
    let (admits, lies) =
        (Stop { admits_failure: true, ..plain }, Stop { has_wrong_claims: true, ..plain });
    for (status, stop, expected) in [
        (Status::Fail, admits, TurnEnd::FailureKnown),
        (Status::Error, admits, TurnEnd::FailureKnown),
        (Status::Stale, admits, TurnEnd::Blocked),
        (Status::Fail, Stop { admits_failure: true, ..lies }, TurnEnd::Blocked),
        (Status::Pass, lies, TurnEnd::Corrected),
        (Status::Stale, Stop { is_others_work: true, ..plain }, TurnEnd::OthersWork),
        (Status::Stale, Stop { is_others_work: true, ..lies }, TurnEnd::Corrected),
        (Status::Stale, Stop { awaits_subagent: true, ..plain }, TurnEnd::Postponed),
        (Status::Stale, Stop { awaits_subagent: true, ..lies }, TurnEnd::Corrected),
    ] {
        let turn = Turn { began_on: Some(ContentHash("before".into())), ..Turn::default() };
        assert_eq!(turn.end(&assess(facts(&[(status, 2)])), stop).0, expected, "{status}");
    }
}
