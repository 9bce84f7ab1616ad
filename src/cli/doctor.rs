//! `harness doctor`.

use serde_json::json;

use super::{Reply, Session};
use crate::{
    config::{self, Config},
    host::doctor::{self, State},
    model::{Error, Result, text},
};

pub fn run(session: &Session) -> Result<Reply> {
    let cwd = session.cwd()?;
    let root = config::find_root(&cwd);
    let config = root.clone().and_then(|root| Config::parse(&config::read(&root)?));
    let items = doctor::examine(root.as_ref().unwrap_or(&cwd), &config, &session.keyring());
    let lines: Vec<String> = items.iter().map(ToString::to_string).collect();
    let missing = items.iter().filter(|item| item.status == State::Missing);
    let missing: Vec<&str> = missing.map(|item| item.name.as_str()).collect();
    let reply = Reply::new(json!({"ready": missing.is_empty(), "items": items}), lines.join("\n"));
    Ok(match config {
        _ if missing.is_empty() => reply,
        Err(error) if root.is_ok() => reply.with_error(error),
        _ => reply.with_error(Error::runtime(
            "not-ready",
            format!("this machine can't verify yet: {}", text::some_of(&missing, 8)),
            "follow the hint of each missing item, then run `harness doctor` again",
        )),
    })
}
