//! Reviews the change against its base, and against `--base`, and applies the waivers.

use itertools::Itertools;

use super::{
    base::{Base, NamedRevision},
    comparison::{Comparison, Present},
    experiment::Plan,
    quarantine::QuarantineClaim,
    review::{self, Reviewed},
};
use crate::{
    config::Proof,
    evidence::{
        self,
        done::{self, DoneRecord},
    },
    model::{
        ContentHash, Error, ErrorCode, Finding, FindingId, Note, Notice, Result, Review, Waiver,
    },
    project::Project,
};

#[derive(Default)]
pub(super) struct Weakened {
    pub findings: Vec<Finding>,
    pub against_base: Vec<FindingId>,
    pub waivers: Vec<Waiver>,
    pub notes: Vec<Note>,
    pub review: Review<Notice>,
    pub plans: Vec<Plan>,
    pub claims: Vec<QuarantineClaim>,
    /// The records that accept the base, newest first.
    pub base_records: Vec<DoneRecord>,
}

/// Gives the waivers of the records about this content, and the damage of the newest.
pub(super) fn of_records(project: &Project, content: &ContentHash) -> Result<Weakened> {
    let (mut damaged, mut waivers) = (Vec::new(), Vec::<Waiver>::new());
    // Several tasks may be done on one content, and the waivers of each belong to its reports.
    for path in done::list(&project.root)? {
        let signed = evidence::collect_damage(done::read(&project.root, &path), &mut damaged)?;
        let Some(record) = signed.map(|signed| signed.predicate) else { continue };
        if record.content != *content {
            break;
        }
        waivers.extend(record.waivers.into_iter().map(Waiver::from));
    }
    let damage = damaged.into_iter().next().map(|problem| Finding::DoneRecordDamaged { problem });
    let findings =
        damage.into_iter().filter(|it| waivers.iter().all(|waiver| waiver.id != it.id())).collect();
    Ok(Weakened { findings, waivers, ..Weakened::default() })
}

impl Weakened {
    pub fn compare(
        &mut self,
        present: &Present,
        named: Option<&NamedRevision>,
        proof: Option<&Proof>,
    ) -> Result<()> {
        match self.with_own_base(present, proof) {
            // harness fetches nothing, and a partial clone must not end every task.
            Err(error @ Error { code: ErrorCode::BadBase | ErrorCode::Git, .. })
                if present.objects.is_partial_clone() =>
            {
                let remedy = cure(present, &error, "-50");
                self.notes.push(Note::BaseUnreadable { cause: error.message, remedy });
            }
            compared => compared?,
        }
        if let Some(named) = named {
            self.with_named_base(present, named, proof).map_err(|error| match error.code {
                ErrorCode::BadBase | ErrorCode::Git => {
                    let message = format!("--base {} can't be read: {error}", named.revision);
                    let commits = format!("{}..HEAD", named.commit);
                    ErrorCode::BadBase.error(message, cure(present, &error, &commits))
                }
                _ => error,
            })?;
        }
        self.findings = self.findings.drain(..).unique_by(Finding::id).collect();
        self.waivers =
            self.waivers.drain(..).unique_by(|it| (it.id.clone(), it.message.clone())).collect();
        Ok(())
    }

    fn with_own_base(&mut self, present: &Present, proof: Option<&Proof>) -> Result<()> {
        let Present { project, objects, snapshot, ledger, uncommitted, .. } = *present;
        let base =
            Base::find(project, objects, (snapshot, !uncommitted.is_empty()), ledger.history())?;
        let order = base.iter().flat_map(|it| &it.records).map(|it| it.order).max().unwrap_or(0);
        self.notes.extend(
            ledger
                .reset_after(order)
                .map(|it| Note::LedgerReset { set_aside: it.set_aside.clone() }),
        );
        let Some(base) = base else { return Ok(()) };
        let change = Comparison::new(present, &base, None)?;
        let Reviewed { findings, review, plans, claims, has_earlier_config } =
            review::of(&change, proof, None)?;
        if !has_earlier_config && !ledger.history().configs.is_empty() {
            self.notes.push(Note::NoLocalReference);
        }
        (self.review, self.plans, self.claims) = (review, plans, claims);
        // Once the task is done nothing differs from the base, and its record tells what did.
        let of_content = base
            .records
            .iter()
            .filter(|it| it.content == snapshot.content && change.diff.files.is_empty());
        if let Some(signed) = of_content.filter_map(|it| it.review.clone()).next() {
            let notices = std::mem::take(&mut self.review.notices);
            self.review = signed.map_notices(Notice::Stored);
            self.review.notices.retain(|old| notices.iter().all(|new| new.id() != old.id()));
            self.review.notices.extend(notices);
        }
        let granted = base.displaced.iter().flat_map(|record| &record.waivers).collect_vec();
        for finding in findings {
            match granted.iter().find(|waiver| waiver.id == finding.id()) {
                Some(&waiver) => self.waivers.push(waiver.clone().into()),
                None => self.findings.push(finding),
            }
        }
        drop(change);
        self.base_records = base.records;
        Ok(())
    }

    fn with_named_base(
        &mut self,
        present: &Present,
        named: &NamedRevision,
        proof: Option<&Proof>,
    ) -> Result<()> {
        let Present { project, objects, head, .. } = *present;
        let base = Base::named(project, objects, head, &named.commit)?;
        let added =
            done::list(&project.root)?.into_iter().filter(|it| !base.record_paths.contains(it));
        let added = added.filter_map(|path| Some(done::read(&project.root, &path).ok()?.predicate));
        let added = added.collect_vec();
        let Reviewed { findings, review, mut plans, claims, has_earlier_config } =
            review::of(&Comparison::new(present, &base, None)?, proof, Some(&added))?;
        if !has_earlier_config {
            self.notes.push(Note::NoReferenceIn { revision: named.revision.clone() });
        }
        // A named base can't excuse from what the task's own base demands.
        plans.extend(self.plans.drain(..).filter(|plan| plan.is_due));
        (self.review, self.plans) = (review, plans.into_iter().unique_by(Plan::identity).collect());

        self.claims.extend(claims);
        let granted = added.into_iter().flat_map(|record| record.waivers).collect_vec();
        for finding in findings {
            let (id, is_own) =
                (finding.id(), self.findings.iter().any(|it| it.id() == finding.id()));
            match granted.iter().find(|waiver| waiver.id == id) {
                Some(waiver) if !is_own => self.waivers.push(waiver.clone().into()),
                _ => {
                    self.against_base.push(id);
                    self.findings.push(finding);
                }
            }
        }
        Ok(())
    }
}

/// A partial clone may lack trees as well as files, and git then fails without naming a cure.
fn cure(present: &Present, error: &Error, commits: &str) -> String {
    if error.code == ErrorCode::Git && present.objects.is_partial_clone() {
        return format!("have git fetch the files of those commits: git log --stat {commits}");
    }
    error.hint.clone()
}
