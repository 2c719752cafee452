//! Whatever is typed, a parser gives a legal study or a message.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use starbalance_analysis::{BadInput, Scenario, Settings, Study};
use starbalance_sim::Catalog;
use starbalance_store::Sheet;

static CATALOG: std::sync::LazyLock<Catalog> = std::sync::LazyLock::new(Catalog::shipped);

const NAMES: [&str; 5] = ["damage", "system", "inoperative", "repair.mineral_chance", "price.hull"];

/// Mostly pieces of what the parsers take, so that they get past their first check.
fn typed() -> impl Strategy<Value = String> {
    let pieces = vec![
        "0",
        "1",
        "7",
        "50",
        "000",
        "0.5",
        "1e308",
        "1e-320",
        "79228162514264337593543950335",
        "nan",
        "inf",
        "-",
        "−",
        "+",
        ".",
        ",",
        ":",
        ";",
        "%",
        "_",
        "e",
        " ",
        "\u{a0}",
        "'",
        "\"",
        "\n",
        "\r",
        "\t",
        "@",
        "=",
        "(",
        ")",
        "all",
        "hull",
        "true",
        "random",
        "p",
        "mean",
        "damage",
        "label",
    ];
    let piece =
        prop_oneof![20 => prop::sample::select(pieces).prop_map(str::to_owned), 1 => "\\PC"];
    prop::collection::vec(piece, 0..7).prop_map(|pieces| pieces.concat())
}

fn assert_legal_or_told(settings: Result<Settings, BadInput>) {
    match settings
        .and_then(|settings| Study::new(&CATALOG, &Scenario::of_model("repair"), &settings))
    {
        Ok(study) => {
            for point in [0, study.points() - 1] {
                for (parameter, value) in study.schema().parameters.iter().zip(study.values(point))
                {
                    assert!(
                        (parameter.legal.low..=parameter.legal.high).contains(&value),
                        "{} = {value}",
                        parameter.name
                    );
                }
            }
        }
        Err(BadInput { message, .. }) => assert!(message.len() > 10, "{message}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn values_sweeps_and_ranges(name in prop::sample::select(&NAMES), text in typed()) {
        assert_legal_or_told(Ok(Settings::default().set(name, &text)));
        assert_legal_or_told(Ok(Settings::default().sweep(name, &text)));
        assert_legal_or_told(Ok(Settings::default().vary(name, &text)));
    }

    #[test]
    fn targets(stat in typed(), low in typed(), high in typed(), name in prop::sample::select(&NAMES)) {
        for text in [format!("completed.{stat}=0:1"), format!("hours={low}:{high}"), format!("hours=:9@{name}={low}"), low] {
            assert_legal_or_told(Settings::default().target(&text));
        }
    }

    #[test]
    fn sheets(name in prop::sample::select(&NAMES), title in typed(), cells in typed()) {
        let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
        std::fs::write(&file, format!("{title}\n{name}\n{cells}")).unwrap();
        assert_legal_or_told(Sheet::read(file.path()).map(|sheet| Settings::default().points(sheet)));
        std::fs::write(&file, format!("{title}\nname;value\n{name};{cells}")).unwrap();
        assert_legal_or_told(starbalance_store::read_rules(file.path()).map(|rules| Settings { rules, ..Settings::default() }));
    }
}
