//! Reads a shell command for what it executes, as opposed to the files that it hands to a tool.

use std::sync::LazyLock;

use regex::Regex;

/// A folder or a path is as the command spells it.
#[derive(Debug, PartialEq)]
pub enum Step {
    Enter(String),
    Execute(String),
    Shell(String),
    /// No target stands for the default one.
    Make {
        is_just: bool,
        folder: String,
        file: Option<String>,
        targets: Vec<String>,
    },
    /// A script of `package.json`, whose name may hold `*`.
    Script {
        folder: String,
        name: String,
        in_workspaces: bool,
    },
    /// A runner whose config may name files to load first.
    Runner(String),
}

/// These run the command that follows them.
const WRAPPERS: &str = "if then else elif do while until ! { time exec env command nice timeout \
    xvfb-run npx bunx cross-env dotenv c8 nyc";
const SHELLS: &str = "sh bash zsh dash source .";
const INTERPRETERS: &str = "python pypy node tsx ts-node ruby perl php lua pwsh Rscript deno";
/// The flags, of any of these programs, that take the next word.
const VALUED: &str = "-o -eo -euo -W -X -I -j -C -f -F -d --file --directory --justfile --prefix --dir \
    --cwd --filter --workspace --with --group --extra --python --project --package -r --require \
    --import --loader --test-reporter --test-reporter-destination --reporter";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

pub fn steps(script: &str) -> Vec<Step> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?s)(?:#[^\n]*)|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\$\([A-Z_]+\)|[^;&|()\n`])+"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*#.*$").expect("the pattern is valid"));
    let script = script.replace('\r', "");
    let script = COMMENT.replace_all(&script, "");
    let commands = COMMAND.find_iter(&script).filter_map(|it| shlex::split(it.as_str()));
    commands
        .flat_map(|words| of_command(&words.iter().map(|it| &**it).collect::<Vec<_>>()))
        .collect()
}

fn of_command<'a>(mut words: &'a [&'a str]) -> Vec<Step> {
    loop {
        let Some((first, rest)) = words.split_first() else { return Vec::new() };
        let program = first.rsplit('/').next().unwrap_or(first);
        let is_number = first.starts_with(|it: char| it.is_ascii_digit());
        words = match (program, operands(rest)) {
            _ if first.contains('=') || is_number => rest,
            (_, after) if is_in(WRAPPERS, program) => after,
            ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "coverage", ["run", after @ ..])
            | ("bundle" | "npm" | "pnpm" | "yarn", ["exec", after @ ..]) => match operands(after) {
                [file, ..] if file.ends_with(".py") => {
                    return vec![Step::Execute(file.to_string())];
                }
                command => command,
            },
            _ => return of_program(first, program, rest),
        };
    }
}

/// Skips the flags at the start.
fn operands<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    while let [flag, rest @ ..] = words
        && flag.starts_with('-')
    {
        words = if is_in(VALUED, flag) { rest.get(1..).unwrap_or_default() } else { rest };
    }
    words
}

fn all_operands<'a>(mut words: &'a [&'a str]) -> Vec<&'a str> {
    let mut all = Vec::new();
    while let [word, rest @ ..] = operands(words) {
        all.push(*word);
        words = rest;
    }
    all
}

fn values(words: &[&str], flags: &str) -> Vec<String> {
    let joined = words.iter().filter_map(|word| word.split_once('='));
    let pairs = words.windows(2).map(|pair| (pair[0], pair[1])).chain(joined);
    pairs.filter(|(flag, _)| is_in(flags, flag)).map(|(_, value)| value.to_owned()).collect()
}

fn of_program(path: &str, program: &str, words: &[&str]) -> Vec<Step> {
    let value = |flags| values(words, flags).pop();
    let operand = operands(words).first().map(|it| it.to_string());
    let flags = &words[..words.len() - operands(words).len()];
    let has_flag = |list| flags.iter().any(|flag| is_in(list, flag));
    let preloads =
        || values(words, "-r --require --import").into_iter().filter(|it| it.contains('.'));
    match program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' && program != ".") {
        "cd" | "pushd" => operand.map(Step::Enter).into_iter().collect(),
        "make" | "gmake" | "just" => {
            let targets = all_operands(words).into_iter().filter(|it| !it.contains('='));
            vec![Step::Make {
                is_just: program == "just",
                folder: value("-C --directory").unwrap_or_default(),
                file: value("-f --file --justfile"),
                targets: targets.map(str::to_owned).collect(),
            }]
        }
        "npm" | "pnpm" | "yarn" | "bun" => of_package_manager(program, words),
        "run-s" | "run-p" | "npm-run-all" | "turbo" | "lerna" | "nx" => {
            let in_workspaces = is_in("turbo lerna nx", program);
            let script =
                |name: &str| Step::Script { folder: "".into(), name: name.into(), in_workspaces };
            all_operands(words).into_iter().map(script).collect()
        }
        "concurrently" => {
            words.iter().map(|it| Step::Shell(it.replace("npm:", "npm run "))).collect()
        }
        "jest" | "vitest" | "mocha" => {
            let files = preloads().chain(values(words, "-c --config"));
            files.map(Step::Execute).chain([Step::Runner(program.into())]).collect()
        }
        name if is_in(SHELLS, name) => match flags.last() {
            Some(flag) if flag.ends_with('c') => operand.map(Step::Shell).into_iter().collect(),
            _ if has_flag("-n") => Vec::new(),
            _ => operand.map(Step::Execute).into_iter().collect(),
        },
        "node" if has_flag("--run") => {
            of_package_manager("npm", &[&["run"], operands(words)].concat())
        }
        name if is_in(INTERPRETERS, name) => {
            let only_reads = has_flag("-m -c -e -p -l --eval --check --test");
            let file = all_operands(words).into_iter().find(|it| *it != "run");
            let file = file.filter(|it| !only_reads && it.contains(['.', '/'])).map(str::to_owned);
            preloads().chain(file).map(Step::Execute).collect()
        }
        _ => path.contains('/').then(|| Step::Execute(path.into())).into_iter().collect(),
    }
}

fn of_package_manager(program: &str, words: &[&str]) -> Vec<Step> {
    let own = words.split(|word| *word == "--").next().unwrap_or_default();
    // Each spelling of a choice of workspaces is taken as all of them.
    let selects = "-r --recursive -ws --workspaces -w --workspace --filter -F workspace workspaces";
    let in_workspaces =
        own.iter().any(|word| is_in(selects, word.split('=').next().unwrap_or(word)));
    let npm_w = |word| if word == "-w" && program == "npm" { "--workspace" } else { word };
    let own: Vec<&str> = own.iter().copied().filter(|it| *it != "-r").map(npm_w).collect();
    let all = all_operands(&own);
    let command = match &all[..] {
        ["workspace", _, rest @ ..] | ["workspaces", "foreach", rest @ ..] => rest,
        ["workspaces", rest @ ..] => rest,
        all => all,
    };
    let name = match command {
        ["run" | "run-script", name, ..] => *name,
        ["t", ..] => "test",
        [name, ..] => *name,
        [] => return Vec::new(),
    };
    let folder = values(&own, "--prefix -C --dir --cwd").pop().unwrap_or_default();
    let script = Step::Script { folder, name: name.into(), in_workspaces };
    // All but npm also run a program or a file by its name.
    let direct = match words.iter().position(|word| *word == name) {
        _ if program == "npm" || is_in("npm pnpm yarn bun", name) => Vec::new(),
        _ if program == "bun" && name.contains('.') => vec![Step::Execute(name.into())],
        at => of_program(name, name, at.map_or(&[], |at| &words[at + 1..])),
    };
    std::iter::once(script).chain(direct).collect()
}
