//! `harness hook`. Whatever goes wrong here, the agent's turn goes on.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{Reply, Session, input, reply::tell};
use crate::{
    config,
    host::hook::{self, Answer, Payload},
    model::{Error, Result},
    verify::{self, Project, Question},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Note the content on which an agent's turn begins
    #[command(after_help = "Example:\n  echo '{\"session_id\": \"try\"}' | harness hook start")]
    Start,
    /// Send an agent back while its changes are unverified, at most 3 times in a row
    #[command(after_help = "Example:\n  echo '{\"session_id\": \"try\"}' | harness hook stop")]
    Stop,
}

pub fn run(command: Command, session: &Session) -> Reply {
    let payload = read_payload();
    let answer = match command {
        Command::Start => {
            // The stop hook reports whatever is wrong.
            let _ = payload.and_then(|payload| start(&payload, session));
            json!({"continue": true})
        }
        Command::Stop => {
            let answer = payload
                .as_ref()
                .map_or_else(|error| unverified(error, session), |payload| stop(payload, session));
            if let Answer::Warn(message) = &answer {
                tell(message);
            }
            answer.to_json(payload.as_ref().ok())
        }
    };
    Reply::verbatim(answer.to_string())
}

fn read_payload() -> Result<Payload> {
    let bad = |cause: String| {
        Error::usage(
            "input",
            format!("the hook's payload can't be read: {cause}"),
            "an agent host sends one JSON object on stdin",
        )
    };
    if io::stdin().is_terminal() {
        return Err(bad("stdin is a terminal".into()));
    }
    Payload::parse(&input::read_text(Path::new("-"))?).map_err(bad)
}

fn projects(payload: &Payload, session: &Session) -> Vec<Result<Project>> {
    let named = payload.folders();
    let folders = if named.is_empty() { vec![PathBuf::from(".")] } else { named };
    let mut roots: Vec<PathBuf> = folders
        .iter()
        .filter_map(|folder| config::find_root(&folder.canonicalize().ok()?).ok())
        .collect();
    roots.sort();
    roots.dedup();
    roots
        .iter()
        .map(|root| Project::open(root, session.keys.clone(), session.redactor.clone()))
        .collect()
}

fn start(payload: &Payload, session: &Session) -> Result<()> {
    for project in projects(payload, session).into_iter().flatten() {
        hook::start(&project.root, payload, &project.scan()?.content)?;
        // An agent's sandbox may be unable to make the key that the stop hook would look for.
        project.keyring.signer()?;
    }
    Ok(())
}

fn stop(payload: &Payload, session: &Session) -> Answer {
    if payload.was_cut_short() {
        return Answer::Allow;
    }
    let answer = |project: Result<Project>| {
        let project = project?;
        hook::stop(
            &project.root,
            payload,
            &verify::status(&project, &Question::default())?.assessment,
        )
    };
    let answers = projects(payload, session).into_iter().map(answer);
    answers
        .map(|answer| answer.unwrap_or_else(|error| unverified(&error, session)))
        .max()
        .unwrap_or(Answer::Allow)
}

fn unverified(error: &Error, session: &Session) -> Answer {
    hook::unverified(&session.redactor.text(&format!("{}; {}", error.message, error.hint)))
}
