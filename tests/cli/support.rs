use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// An empty folder to run the program in.
pub struct Desk(tempfile::TempDir);

pub type Row = BTreeMap<String, String>;

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
        self
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// `line` is split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_starbalance"));
        command.current_dir(self.0.path()).args(shlex::split(line).unwrap());
        command
    }

    pub fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --format json"))).unwrap()
    }

    /// The summary's rows for one metric.
    #[track_caller]
    pub fn summary(&self, study: &str, metric: &str) -> Vec<Row> {
        let all = rows(&self.run(&format!("run {study} --format csv")));
        all.into_iter().filter(|row| row["metric"] == metric).collect()
    }

    /// Checks that a mean is within five standard errors of `exact`.
    #[track_caller]
    pub fn assert_mean(&self, study: &str, metric: &str, exact: f64) {
        let row = &self.summary(study, metric)[0];
        let [mean, sd, n] = ["mean", "sd", "n"].map(|name| row[name].parse::<f64>().unwrap());
        assert!(
            (mean - exact).abs() <= 5.0 * (sd + n.powf(-0.5)) / n.sqrt(),
            "{study}: {metric} is {mean}, not {exact}"
        );
    }

    /// Checks that a command exits with `status`, and returns its message.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32) -> String {
        let output = self.output(line);
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "{line}: {message}");
        message
    }

    /// Checks that a command exits with 2, says all of `causes`, and changes no file.
    #[track_caller]
    pub fn refuses(&self, line: &str, causes: &[&str]) {
        let before = self.files("");
        let output = self.output(line);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        for cause in causes {
            assert!(message.contains(cause), "{line}: no `{cause}` in {message}");
        }
        assert!(output.stdout.is_empty() && self.files("") == before, "{line} wrote something");
    }

    /// Every file and folder under `folder`, with each file's bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn visit(root: &Path, folder: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                found.insert(
                    path.strip_prefix(root).unwrap().to_owned(),
                    fs::read(&path).unwrap_or_default(),
                );
                if path.is_dir() {
                    visit(root, &path, found);
                }
            }
        }
        let mut found = BTreeMap::new();
        visit(&self.path(folder), &self.path(folder), &mut found);
        found
    }
}

pub fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

#[cfg(unix)]
pub fn signal(job: &std::process::Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", job.id())]).status().unwrap();
}

#[cfg(unix)]
pub fn wait_until(job: &mut std::process::Child, holds: impl Fn() -> bool) {
    while !holds() {
        assert!(job.try_wait().unwrap().is_none(), "the job ended too soon");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}
