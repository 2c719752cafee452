//! The manual and the shipped scenarios stay in step with the code.

use std::path::Path;

use starbalance::{Catalog, scenarios};

fn project_file(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `SNAPSHOTS=overwrite cargo test` writes the page anew.
#[test]
fn the_parameter_reference_is_current() {
    let page = starbalance_reports::listing::reference(&Catalog::shipped()).for_markdown();
    snapbox::assert_data_eq!(
        page,
        snapbox::Data::read_from(&project_file("docs/parameters.md"), None).raw()
    );
}

#[test]
fn every_model_has_a_page_and_a_scenario() {
    let studied: Vec<_> = scenarios::shipped()
        .map(|(path, text)| starbalance_store::parse_scenario(path.as_ref(), text).unwrap().model)
        .collect();
    for schema in Catalog::shipped().schemas() {
        assert!(
            project_file(&format!("docs/models/{}.md", schema.name)).is_file(),
            "{} has no page",
            schema.name
        );
        assert!(
            studied.iter().any(|model| model.parse(|name| Ok(name == schema.name)).unwrap()),
            "{} has no scenario",
            schema.name
        );
    }
}
