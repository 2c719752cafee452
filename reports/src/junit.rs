//! A check as JUnit XML: a suite for each scenario, and a case for each target.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use starbalance_analysis::check::{Status, Suite};

use crate::answers::check::lines_of;
use crate::answers::verdict::Line;
use crate::invocation::Invocation;

fn case(
    name: &str,
    class: &str,
    mut status: TestCaseStatus,
    message: &str,
    description: &str,
) -> TestCase {
    status.set_message(message).set_description(description);
    let mut case = TestCase::new(name, status);
    case.set_classname(class);
    case
}

fn error(name: &str, message: &str) -> TestCase {
    case(name, name, TestCaseStatus::non_success(NonSuccessKind::Error), message, message)
}

fn judged(line: Line, invocation: &Invocation) -> TestCase {
    let status = match line.judgement.status {
        Status::Pass | Status::NowHolds => TestCaseStatus::success(),
        Status::KnownMiss | Status::KnownOpen => TestCaseStatus::skipped(),
        Status::Undecided | Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let told: Vec<String> = line.target.known.iter().cloned().chain(line.explanation()).collect();
    let message = format!("{}: {}", line.judgement.status.name(), told.join(" "));
    let name = line
        .target
        .title
        .as_ref()
        .map_or_else(|| line.wanted(), |title| format!("{title} ({})", line.wanted()));
    let mut case = case(
        &name,
        &line.scenario.folder,
        status,
        &message,
        &[told, line.commands(invocation)].concat().join("\n"),
    );
    case.set_system_out(message);
    case
}

/// The report of a check. A known miss counts as skipped, and an undecided target as a failure.
pub fn xml(suite: &Suite, invocation: &Invocation) -> Result<String, SerializeError> {
    let mut report = Report::new("starbalance");
    for scenario in &suite.scenarios {
        let mut cases = TestSuite::new(scenario.path.as_str());
        match &scenario.findings {
            Ok(findings) => cases
                .add_test_cases(lines_of(scenario, findings).map(|line| judged(line, invocation))),
            Err(fault) => cases.add_test_case(error(&scenario.folder, &fault.to_string())),
        };
        report.add_test_suite(cases);
    }
    if suite.judgements().next().is_none() && suite.faults().next().is_none() {
        let mut cases = TestSuite::new("check");
        cases.add_test_case(error("targets", "No target was found."));
        report.add_test_suite(cases);
    }
    report.to_string().map(|xml| crate::phrases::fit_for_xml(&xml))
}
