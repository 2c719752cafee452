use starbalance_analysis::{Scenario, Study, run};
use starbalance_sim::MetricKind;

use crate::support::{CATALOG, with};

/// For a tow that costs 100,000.
fn derive(formula: &str) -> Result<(Option<f64>, MetricKind), String> {
    let settings = with()
        .set("distance", 125)
        .set("engine_class", 5)
        .seeds(3)
        .derive(&format!("y={formula}"))
        .unwrap();
    let study = Study::new(&CATALOG, &Scenario::of_model("towing"), &settings)
        .map_err(|fault| fault.to_string())?;
    let mean = run(&study).unwrap().points[0].summaries.last().unwrap().mean();
    Ok((mean, study.schema().metrics.last().unwrap().kind))
}

#[test]
fn arithmetic_follows_the_usual_order() {
    for (formula, value) in [
        ("Cost / distance / towing.cost_factor", 160.0),
        ("10 - 3 - 2 + 1", 6.0),
        ("8 / 4 * 2", 4.0),
        ("-2^2", -4.0),
        ("3 * -2^2", -12.0),
        ("1 - -2^2", 5.0),
        ("- -2^2", 4.0),
        ("- - -2^2", -4.0),
        ("2^-1 + 2^- -2", 4.5),
        ("2^-1 + - - 1", 1.5),
        ("2^3^2 + 2^-1^2 * 4", 65.0),
        ("min(1, max(2, 3)) + max(min(7, 9), -1) * 2", 15.0),
        ("max(min(1, 2), min(max(3, 4), abs(-5)))", 4.0),
        ("max(1, (2 + 3) * 2)^2", 100.0),
        ("sqrt(4)^3 + 1e3 + 1_000", 2008.0),
        ("floor(0.1 * 3 * 10) + ceil(0.1 * 3 * 10) + round(-2.5)", 3.0),
        ("if_null(1 / 0, 7)", 7.0),
        ("cost * in_debt when credits > 0", 100_000.0),
    ] {
        assert_eq!(derive(formula), Ok((Some(value), MetricKind::Amount)), "{formula}");
    }
}

#[test]
fn a_comparison_is_a_flag() {
    for (formula, value) in [
        ("cost >= 100000", 1.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("not cost < 5", 1.0),
        ("not in_debt or 1 > 2 and true", 0.0),
        ("in_debt or 1 > 2 and false", 1.0),
        ("false and 1 / 0 > 1", 0.0),
    ] {
        assert_eq!(derive(formula), Ok((Some(value), MetricKind::Flag)), "{formula}");
    }
}

#[test]
fn what_has_no_value_is_null() {
    for formula in [
        "cost / 0",
        "sqrt(-1)",
        "max(1 / 0, 3)",
        "1 / 0 > 1",
        "cost when not in_debt",
        "cost when 0 / 0 > 1",
    ] {
        assert_eq!(derive(formula).unwrap().0, None, "{formula}");
    }
}

#[test]
fn a_faulty_formula_is_refused_with_its_cause() {
    for (formula, cause) in [
        ("cots / days", "Did you mean `cost`?"),
        ("cost +", "missing"),
        ("(cost", "missing"),
        ("cost days", "`days` is out of place"),
        ("cost * 1,5", "decimals with a point"),
        ("max(1, 2, 3)", "two values"),
        ("max(1)", "two values"),
        ("1 < cost < 5", "`and`"),
        ("sin(cost)", "not a function"),
        (&"(".repeat(100), "deep"),
        (&"1+".repeat(5000), "letters long"),
    ] {
        let message = derive(formula).unwrap_err();
        assert!(message.contains(cause), "{formula}: {message}");
    }
}
