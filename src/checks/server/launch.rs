//! How a server's command starts: its shell, its folder and its variables.

use url::Url;

use crate::{
    checks::{addresses::Addresses, context::Context, failure::Failure, gate::Redirection},
    config::{Gate, Server},
    model::Reason,
    sys::process::{Launch, shell_argv},
};

/// Dev servers open the user's own browser unless told otherwise, and Python holds back its log.
const DEFAULTS: [(&str, &str); 3] =
    [("CI", "true"), ("BROWSER", "none"), ("PYTHONUNBUFFERED", "1")];

/// The redirection leads a server in a scratch copy to that copy's code, and must outlive it.
pub fn prepare(
    server: &Server,
    run: &str,
    base: &Url,
    addresses: &Addresses,
    context: &Context,
) -> Result<(Launch, Redirection), Failure> {
    let cwd = context.root.join(server.cwd.as_deref().unwrap_or_default());
    if !cwd.is_dir() {
        let (folder, name) = (cwd.display(), &server.name);
        let detail = format!("the folder {folder} of server \"{name}\" does not exist");
        let hint = "correct `cwd`, which is relative to harness.toml";
        return Err(Failure::error(Reason::Server, detail, hint));
    }
    let mut weaker = (*context.file_variables).clone();
    weaker.extend(DEFAULTS.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let mut env = addresses.merge(weaker, &server.env);
    env.extend(base.port_or_known_default().map(|port| ("PORT".into(), port.to_string())));
    let redirection = match context.copy {
        Some(_) => {
            let command = serde_json::json!({
                "name": server.name, "run": run, "cwd": server.cwd, "env": env
            });
            let command: Gate = serde_json::from_value(command).expect("a gate has these keys");
            Redirection::of(&command, context)?
        }
        None => Redirection::default(),
    };
    let argv = shell_argv(&server.shell, &redirection.command(run))
        .map_err(|error| Failure::error(Reason::Server, error.message, error.hint))?;
    let env = env.into_iter().chain(redirection.env.iter().cloned()).collect();
    Ok((Launch { argv, cwd, env, channel: None }, redirection))
}
