//! The rules that span tables: names, `needs` and the choice of server.

use std::collections::HashSet;

use super::{
    check::Check,
    fault::{Fault, Validity, refuse, validate_cap, validate_count, validate_globs},
    server::Server,
};
use crate::model::text;

const MAX_CHECKS: usize = 1000;
const MAX_NAME_CHARS: usize = 100;

pub fn tables(checks: &[Check], servers: &[Server], default_passes: u32) -> Validity {
    if checks.is_empty() {
        let hint = "add a [[gate]] with a `name` and a `run` command";
        return refuse("gate", "it declares no checks", hint);
    }
    if checks.len() + servers.len() > MAX_CHECKS {
        let message = format!("it declares more than the limit of {MAX_CHECKS} checks and servers");
        let hint = "split the project into several roots, each with its own harness.toml";
        return refuse("gate", message, hint);
    }
    let mut names: Vec<&str> = checks.iter().map(|check| check.name()).collect();
    names.extend(servers.iter().map(|server| server.name.as_str()));
    let (check_names, server_names) = names.split_at(checks.len());
    for (index, server) in servers.iter().enumerate() {
        validate_name(&server.name, &server_names[..index])
            .and_then(|()| validate_references("needs", &server.needs, &names))
            .and_then(|()| server.validate())
            .map_err(|fault| fault.within("server", index))?;
    }
    for (position, &check) in checks.iter().enumerate() {
        let validate = || {
            validate_name(check.name(), &check_names[..position])?;
            let stable_passes = check.own_stable_passes().unwrap_or(default_passes);
            validate_count("stable_passes", stable_passes)?;
            validate_cap(check.own_max_passes(), stable_passes)?;
            validate_globs("inputs", check.inputs())?;
            validate_references("needs", check.own_needs(), &names)?;
            match check {
                Check::Gate(gate) => return gate.validate(),
                Check::Page(page) => page.validate()?,
                Check::Request(request) => request.validate()?,
            }
            validate_session(check, checks)?;
            validate_server_choice(check, servers)
        };
        validate().map_err(|fault| within_check(fault, checks, position))?;
    }
    Ok(())
}

/// Takes each check's needs, and peels off those that can be met. The rest wait on a cycle.
pub fn no_cycle(checks: &[Check], needs: Vec<Vec<&str>>) -> Validity {
    let mut waiting: Vec<_> = needs.into_iter().enumerate().collect();
    let mut ready = HashSet::new();
    while let Some(at) = waiting.iter().position(|it| it.1.iter().all(|it| ready.contains(it))) {
        let (position, _) = waiting.remove(at);
        ready.insert(checks[position].name());
    }
    let Some((first, _)) = waiting.first() else { return Ok(()) };
    let names: Vec<&str> = waiting.iter().map(|(position, _)| checks[*position].name()).collect();
    let names = text::join_truncated(&names, 8);
    let is_waiting = |name| waiting.iter().any(|(position, _)| checks[*position].name() == name);
    let by_session = waiting.iter().find(|it| checks[it.0].session().is_some_and(is_waiting));
    let (key, position) = by_session.map_or(("needs", first), |it| ("session", &it.0));
    let message = format!("`{key}` has a cycle, so these could never run: {names}");
    refuse(key, message, "remove one of the needs or sessions in the cycle")
        .map_err(|fault| within_check(fault, checks, *position))
}

fn within_check(fault: Fault, checks: &[Check], position: usize) -> Fault {
    let kind = checks[position].kind();
    fault.within(kind, checks[..position].iter().filter(|check| check.kind() == kind).count())
}

fn validate_name(name: &str, taken: &[&str]) -> Validity {
    let is_too_long = name.chars().count() > MAX_NAME_CHARS;
    if name.trim().is_empty() || name.contains(char::is_control) || is_too_long {
        let message = format!("a name must be one line of 1 to {MAX_NAME_CHARS} characters");
        return refuse("name", message, "write a short one, such as: name = \"unit\"");
    }
    if taken.contains(&name) {
        let message = format!("the name \"{name}\" is used twice");
        return refuse("name", message, "give each its own name");
    }
    Ok(())
}

fn validate_references(key: &'static str, names: &[impl AsRef<str>], known: &[&str]) -> Validity {
    let Some(name) = names.iter().map(AsRef::as_ref).find(|name| !known.contains(name)) else {
        return Ok(());
    };
    let hint = match text::nearest(name, known.iter().copied()) {
        Some(nearest) => format!("the nearest name is \"{nearest}\""),
        None => "declare it, or remove it here".to_owned(),
    };
    refuse(key, format!("`{key}` names \"{name}\", which is not declared"), hint)
}

fn validate_session(check: Check, checks: &[Check]) -> Validity {
    let Some(name) = check.session() else { return Ok(()) };
    let (gates, others): (Vec<Check>, Vec<Check>) =
        checks.iter().partition(|check| matches!(check, Check::Gate(_)));
    if gates.iter().any(|gate| gate.name() == name) {
        let message = format!("`session` names the gate \"{name}\", and a gate has no cookies");
        let hint = "name the page or request that signs in; a file that a gate writes is a `storage_state`";
        return refuse("session", message, hint);
    }
    validate_references("session", &[name], &Vec::from_iter(others.into_iter().map(Check::name)))
}

fn validate_server_choice(check: Check, servers: &[Server]) -> Validity {
    let names = Vec::from_iter(servers.iter().map(|server| server.name.as_str()));
    validate_references("server", check.server_name().as_slice(), &names)?;
    let likeliest = servers.iter().min_by_key(|server| server.is_tcp());
    let (lacking, hint) = match (check.server_among(servers), likeliest) {
        (Some(server), _) if !server.has_other_protocol() => return Ok(()),
        (Some(Server { name, .. }), _) => (
            "server that speaks HTTP",
            format!("give it the app's [[server]], and to that one: needs = [\"{name}\"]"),
        ),
        (None, None) => {
            ("server", "add a [[server]] with a `name` and one of `run`, `static` or `url`".into())
        }
        (None, Some(Server { name, .. })) => {
            ("server", format!("there are several, so name one: server = \"{name}\""))
        }
    };
    refuse("server", format!("{} \"{}\" has no {lacking}", check.kind(), check.name()), hint)
}
