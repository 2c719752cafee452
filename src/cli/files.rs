//! The commands that write files without simulating: `init` and `report`; and `completions`.

use starbalance_store::{WriteMode, write_whole};
use std::fs;
use std::io;
use std::path::Path;

use crate::api::publish::rebuilt_pages;
use starbalance_analysis::BadInput;
use starbalance_reports::invocation::shell_line;
use starbalance_reports::starter;
use starbalance_sim::{Catalog, names};

use crate::api::Error;
use crate::scenarios;

const SCRIPT: &str = "my_game.luau";

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::broken(format!("cannot write {}: {error}", path.display()))
}

pub(super) fn init(catalog: &Catalog, folder: &Path, only_script: bool) -> Result<String, Error> {
    if folder.exists() && !folder.is_dir() {
        return Err(BadInput::new(format!(
            "{}: this is a file, and `init` needs a folder.",
            folder.display()
        ))
        .into());
    }
    let inside = |file: &str| folder.join(file).display().to_string();
    if only_script {
        let script = (SCRIPT.to_owned(), include_str!("../../templates/my_game.luau").to_owned());
        return write_new(folder, [script].into_iter(), &["run", &inside(SCRIPT)]);
    }
    // A catalog of other models has no use for our scenarios.
    let is_known = |(path, text): &(String, &str)| {
        starbalance_store::parse_scenario(path.as_ref(), text)
            .is_ok_and(|scenario| scenario.open_model(catalog).is_ok())
    };
    let mut scenarios: Vec<_> =
        scenarios::shipped().filter(is_known).map(|(path, text)| (path, text.to_owned())).collect();
    // The workflows install starbalance itself, which has only our models.
    let is_ours = !scenarios.is_empty();
    if !is_ours {
        let bare = |name| (format!("scenarios/{name}.toml"), format!("model = \"{name}\"\n"));
        scenarios.extend(catalog.schemas().map(|schema| bare(&schema.name)));
    }
    let scenarios = scenarios
        .into_iter()
        .map(|(path, text)| (path, format!("#:schema ../schemas/scenario.schema.json\n{text}")));
    let others = [
        (
            "rules.toml",
            format!("#:schema schemas/rules.schema.json\n{}", starter::rules_file(catalog)),
        ),
        ("schemas/scenario.schema.json", starter::scenario_schema(catalog).to_string()),
        ("schemas/rules.schema.json", starter::rules_schema(catalog).to_string()),
    ];
    let workflows = [
        (".github/workflows/balance.yml", include_str!("../../templates/github.yml").to_owned()),
        ("balance.gitlab-ci.yml", include_str!("../../templates/gitlab.yml").to_owned()),
    ];
    let next = [
        "check",
        &inside("scenarios"),
        "--rules",
        &inside("rules.toml"),
        "--out",
        &inside("balance-report"),
    ];
    let others = others.into_iter().chain(workflows.into_iter().filter(|_| is_ours));
    write_new(folder, scenarios.chain(others.map(|(file, text)| (file.to_owned(), text))), &next)
}

/// Keeps the files that are there, and suggests the `next` command.
fn write_new(
    folder: &Path,
    files: impl Iterator<Item = (String, String)>,
    next: &[&str],
) -> Result<String, Error> {
    let mut told = String::new();
    for (file, text) in files {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .map_err(|error| cannot_write(&path, error))?;
        let verb = match write_whole(&path, text.as_bytes(), WriteMode::CreateNew) {
            Ok(()) => "wrote",
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => "kept ",
            Err(error) => return Err(cannot_write(&path, error)),
        };
        told += &format!("{verb} {}\n", path.display());
    }
    let next = [names::program()].into_iter().chain(next.iter().copied()).map(str::to_owned);
    Ok(format!("{told}\nNext: {}\n", shell_line(next)))
}

pub(super) fn report(folder: &Path) -> Result<String, Error> {
    let pages = rebuilt_pages(folder)?;
    for (path, html) in &pages {
        write_whole(path, html.as_bytes(), WriteMode::Replace)
            .map_err(|error| cannot_write(path, error))?;
    }
    Ok(format!("{}\n", pages[0].0.display()))
}

pub(super) fn completions(
    program: clap::Command,
    catalog: &Catalog,
    shell: clap_complete::Shell,
) -> String {
    let models = catalog.schemas().map(|schema| schema.name.clone());
    let models = clap::builder::PossibleValuesParser::new(models);
    let mut command = program.mut_subcommand("describe", |describe| {
        describe.mut_arg("model", |model| model.value_parser(models))
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, names::program(), &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
