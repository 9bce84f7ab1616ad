//! Version requirements as Cargo, Poetry and PEP 440 write them, for plain numeric releases.

/// `bare` is the operator that a version without one has. Gives `None` for any other syntax.
pub fn allows(requirement: &str, version: &str, bare: &str) -> Option<bool> {
    let version = numbers(version.split('+').next()?)?;
    let clauses = requirement.split(',').map(|clause| meets(clause.trim(), &version, bare));
    Some(clauses.collect::<Option<Vec<_>>>()?.into_iter().all(|is_met| is_met))
}

fn numbers(version: &str) -> Option<Vec<u64>> {
    version.split('.').map(|number| number.parse().ok()).collect()
}

fn meets(clause: &str, version: &[u64], bare: &str) -> Option<bool> {
    let (operator, rest) = clause.split_at(clause.find(|it: char| it.is_ascii_digit())?);
    let bound = numbers(rest.trim_end_matches(".*"))?;
    let width = bound.len().max(version.len());
    let padded = |numbers: &[u64]| [numbers, &vec![0; width - numbers.len()]].concat();
    let (own, least) = (padded(version), padded(&bound));
    let shares = |count: usize| own[..count] == least[..count];
    // Tools differ on whether `=1.2` and `<=1.2` take in 1.2.5, so both readings pass.
    Some(match if operator.is_empty() { bare } else { operator.trim() } {
        "!=" if rest.ends_with('*') => !shares(bound.len()),
        _ if rest.ends_with('*') && !operator.contains(['<', '>']) => shares(bound.len()),
        "=" => shares(bound.len()),
        "==" => own == least,
        "!=" => own != least,
        ">=" => own >= least,
        ">" => own > least,
        "<=" => own <= least || shares(bound.len()),
        "<" => own < least,
        "~=" => own >= least && shares(bound.len() - 1),
        "~" => own >= least && shares(bound.len().min(2)),
        "^" => {
            own >= least
                && shares(bound.iter().position(|it| *it != 0).map_or(bound.len(), |at| at + 1))
        }
        _ => return None,
    })
}
