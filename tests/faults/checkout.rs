//! What must hold after any fault in a command that only looks at the user's work.

use serde_json::Value;

use crate::common::Sandbox;

/// Every name, mode, time and byte of the checkout and its `.git`, but for harness's own folder and
/// the config, which `quarantine` edits.
const FINGERPRINT: &str = "find . -mindepth 1 \\( -path ./.harness -o -path ./harness.toml \\) -prune \
    -o -type d -printf '%p %m\\n' -o -printf '%p %m %T@ %l\\n' -type f -exec cksum {} + | sort";

/// The state of a project before the command.
pub struct Before {
    files: String,
    pub config: String,
    receipts: Vec<Value>,
}

impl Before {
    pub fn of(project: &Sandbox) -> Self {
        let (files, config) = (project.sh(FINGERPRINT), project.read("harness.toml"));
        Self { files, config, receipts: project.receipts() }
    }

    /// Leaves the config to the caller.
    #[track_caller]
    pub fn assert_kept(&self, project: &Sandbox) {
        assert_eq!(project.sh(FINGERPRINT), self.files);
        assert!(project.receipts().starts_with(&self.receipts));
        project.json(&["audit"], 0);
        project.assert_no_litter();
    }

    /// After the command has been repeated without a fault, no copy of the source may remain.
    #[track_caller]
    pub fn assert_tidy(&self, project: &Sandbox) {
        self.assert_kept(project);
        assert_eq!(project.sh("find ../home ../tmp -path '*/copies/*/tree'"), "");
        project.assert_nothing_runs();
    }
}

/// Is on a branch, and its gate runs each script in `t/` as a TAP test. The gate leaves a process
/// behind, which harness must end. `t/free` passes, `t/red` is given, and `shop.sh` is their source.
pub fn shop(proof: &str, red: &str) -> Sandbox {
    const RUNNER: &str = r#"n=0; r=0; echo "TAP version 13"
for f in t/*; do n=$((n+1)); if (. ./shop.sh; . "$f"); then echo "ok $n - $f"; else echo "not ok $n - $f"; r=1; fi; done
echo "1..$n"; exit $r"#;
    let gate = "[[gate]]\nname = 'unit' # This comment stays.\nrun = 'sleep 600 >/dev/null 2>&1 & sh test.sh'\n";
    let files = [
        ("test.sh", RUNNER),
        ("shop.sh", "free_from=50\n"),
        ("t/free", "test $free_from = 50\n"),
        ("t/red", red),
    ];
    let mut project = crate::proof::support::on_branch(&format!("{proof}{gate}"), &files);
    project.sh("mkdir ../tmp; echo mine > notes.local.txt");
    project.set_env("TMPDIR", project.outside("tmp"));
    project
}
