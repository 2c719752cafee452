//! Points and rules from CSV. Workbooks are tested from Python, which can write them.

use crate::support::{Desk, column, rows};

const CLEAN: &str = "label,damage,repair.mineral_chance,inoperative,system
Light,20,0.07,true,hull
\"Heavy, old\",80,0.125,false,engines
";

fn summary(sheet: impl AsRef<[u8]>) -> String {
    Desk::new()
        .write("points.csv", sheet)
        .run("run repair --points points.csv --seeds 50 --format csv")
}

#[test]
fn each_row_is_the_point_that_set_gives() {
    let listed = rows(&summary(CLEAN));
    let flags = "--set damage=80 --set repair.mineral_chance=0.125 --set inoperative=false --set system=engines";
    let alone = rows(&Desk::new().run(&format!("run repair {flags} --seeds 50 --format csv")));
    let heavy: Vec<_> = listed.into_iter().filter(|row| row["label"] == "Heavy, old").collect();
    assert_eq!(column(&heavy, "point"), ["1"; 8]);
    assert_eq!(
        [column(&heavy, "mean"), column(&heavy, "sd")],
        [column(&alone, "mean"), column(&alone, "sd")]
    );
}

#[test]
fn a_sheet_as_people_save_it_gives_what_the_clean_one_gives() {
    let semicolons = "label;damage;repair.mineral_chance;inoperative;system\r\nLight;20;0,07;TRUE;hull\r\nHeavy, old;80;0,125;FALSE;engines\r\n";
    let tabs = semicolons.replace(';', "\t").replace("0,", "0.");
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed = "Repairs, damage by ship\n\n,,,,,\n, Label ,Damage (percent), Repair.Mineral Chance,INOPERATIVE,System,Remarks\n,Light, 20% ,7%,Yes,Hull,new\n\n,,,,,\n,\"Heavy, old\",80.0,12.5 %,0,ENGINES,\n";
    let texts = [
        semicolons,
        &tabs,
        typed,
        &format!("\u{feff}{CLEAN}"),
        &format!("sep=;\n{semicolons}"),
        &CLEAN.replace('\n', "\r"),
    ];
    let clean = summary(CLEAN);
    for sheet in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        assert_eq!(summary(&sheet), clean, "{}", String::from_utf8_lossy(&sheet));
    }
    assert_eq!(summary("repair.mineral_chance\n0,07\n"), summary("repair.mineral_chance\n0.07\n"));
}

#[test]
fn what_is_ambiguous_unknown_or_missing_is_named_by_row_and_column() {
    for (sheet, causes) in [
        ("damage,mineral_stock\n\n60,\"1,000\"", ["row 3, column B", "ambiguous"]),
        ("damage;mineral_stock\n60;1.000", ["row 2, column B", "Write 1000 or 1."]),
        ("damage,mineral_stock\r\n60,1,000", ["row 2, column C", "without a name"]),
        ("Title\n\ndamage,mineral_stok\n60,1", ["row 3, column B", "`mineral_stock`?"]),
        ("damage,mineral_stock\n60,1\n\n\n,2", ["row 5, column A", "missing"]),
        ("label,damage\n\"two\nlines\",1\nc,101", ["row 3, column B", "0 to 100"]),
        ("damage,Damage\n1,2", ["row 1, column B", "twice"]),
        ("repair.mineral_chance (%)\n7", ["row 1, column A", "unit"]),
        ("60,1\n70,2", ["row 1, column A", "no parameter"]),
        ("damage,label\n10,\"Big\n20,b\n30,\"c\n", ["row 2", "not closed"]),
        ("price.hull,label\n12,000", ["row 2, column A", "ambiguous"]),
        ("price.hull\tlabel\n12.000\ta", ["row 2, column A", "ambiguous"]),
        ("damage\n1\n\ndamage,mineral_stock\n1,2", ["rows 1 and 4", "header"]),
        ("damage\n", ["points.csv", "a row for each point"]),
        ("", ["points.csv", "empty"]),
    ] {
        Desk::new().write("points.csv", sheet).refuses("run repair --points points.csv", &causes);
    }
    let desk = Desk::new();
    desk.write("points.csv", CLEAN).write("many.csv", format!("damage\n{}", "1\n".repeat(1001)));
    desk.refuses("run repair --points points.csv --set damage=1", &["both set and listed"]);
    desk.refuses("run repair --points points.csv --vary mineral_stock", &["samples or a sheet"]);
    desk.refuses(
        "run repair --points many.csv --sweep mineral_stock=1:1000",
        &["limit is 1,000,000"],
    );
    desk.refuses("sensitivity repair --points points.csv", &["no sheet"]);
}

#[test]
fn a_label_reaches_tables_and_charts_and_stays_text() {
    let desk = Desk::new();
    desk.write("points.csv", "label,engine_class\n=1+1,1\n<b>fast</b>,5\n");
    assert!(desk.run("run towing --points points.csv --seeds 9 --out out").contains("=1+1"));
    desk.run("compare towing --points points.csv --change fuel.price=9 --seeds 9 --out change");
    for file in ["out/summary.csv", "out/runs.csv", "change/compare.csv"] {
        assert_eq!(rows(&desk.read(file))[0]["label"], "'=1+1", "{file}");
    }
    let report = desk.read("out/report.html");
    assert!(
        report.contains("cost by label")
            && report.contains("&lt;b&gt;fast")
            && !report.contains("<b>fast")
    );
    assert_eq!(
        desk.json("run towing --points points.csv --seeds 9")["summary"][0]["label"],
        "=1+1"
    );
}

#[test]
fn a_sheet_of_rules_is_a_rules_file() {
    let desk = Desk::new();
    let run =
        |rules: &str| desk.run(&format!("run own.toml --rules {rules} --seeds 50 --format csv"));
    desk.write("own.toml", "model = 'repair'\nset.repair.optimum_hours.engines = 3");
    desk.write("rules.toml", "repair.mineral_chance = 0.2\nfuel.price = 1500");
    let described = desk.run("describe repair --format csv");
    let edited = described
        .replace("mineral_chance,constant,number,0.07", "mineral_chance,constant,number,20%");
    let with_values =
        described.replacen("doc\n", "doc,value\n", 1) + "repair.mineral_chance,,,,,,,,,0.2";
    for (file, sheet) in [
        ("rules.csv", "name,value\nrepair.mineral_chance,0.2\nfuel.price,1500"),
        ("rules.txt", "House rules\n\nNote\tValue\tName\nwhy\t0,2\tRepair.Mineral chance\n"),
        ("edited.csv", &edited),
        ("values.csv", &with_values),
    ] {
        desk.write(file, sheet);
        assert_eq!(run(file), run("rules.toml"), "{file}");
    }
    for (sheet, causes) in [
        ("name,value\nfuel.price,1,500", ["row 2, column B", "ambiguous"]),
        ("name,value,note\nfuel.price,1,5", ["row 2, column B", "ambiguous"]),
        ("name,value,why\nfuel.price,1,500,", ["row 2, column B", "ambiguous"]),
        ("name,default,new value\nfuel.price,1000,1", ["row 1, column C", "`value`"]),
        ("name;value\nfuel.price;1,500", ["row 2, column B", "ambiguous"]),
        ("name,value\nfuel.price,", ["row 2, column B", "missing"]),
        ("name,value\n\nfuel.prize,1", ["row 3, column A", "`fuel.price`?"]),
        ("fuel.price,1", ["bad.csv", "`name` and `value`"]),
        (
            &described.replace("damage,input,whole,60", "damage,input,whole,50"),
            ["row 3", "is an input"],
        ),
    ] {
        desk.write("bad.csv", sheet).refuses("run repair --rules bad.csv", &causes);
    }
    desk.refuses(
        "tune repair --vary repair.mineral_chance --target completed=0.8: --write rules.csv",
        &["TOML"],
    );
}

#[test]
fn a_row_of_totals_is_no_point_but_a_ship_called_total_is() {
    let desk = Desk::new();
    desk.write(
        "ships.csv",
        "label,a_firepower,a_hull\nCannon,30,120\nTotal war,14,320\nTotal,44,440\n",
    );
    let points = desk.summary("duel --points ships.csv --seeds 5", "a_wins");
    assert_eq!(points.iter().map(|row| &row["label"]).collect::<Vec<_>>(), ["Cannon", "Total war"]);
    assert!(desk.fails("run duel --points ships.csv --seeds 5", 0).contains("row 4 holds totals"));
    desk.write("ships.csv", "label,a_firepower,a_hull\nA,10,200\nB,20,100\nTotal war,30,500\n");
    assert_eq!(desk.summary("duel --points ships.csv --seeds 5", "a_wins").len(), 3);
    for (rows, points, note) in [
        ("a,10,\nb,20,\nc,30,Total", 2, "row 4 holds totals"),
        ("Total,30,\na,10,\nb,20,", 2, "row 2 holds totals"),
        ("a,10.4,\nb,20.4,\nSumme,30.9,", 2, "row 4 holds totals"),
        ("a,10,\nb,20,\nSubtotal,30,\nc,5,\nSubtotal,5,\nTotal,35,", 3, "row 7 holds totals"),
        ("a,10,\nb,20,\nTotal,15,", 3, "row 4 may hold totals"),
        ("a,10,\nb,20,\n,30,", 3, "row 4 may hold totals"),
    ] {
        desk.write("tows.csv", format!("label,distance,notes\n{rows}"));
        assert_eq!(
            desk.summary("towing --points tows.csv --seeds 5", "cost").len(),
            points,
            "{rows}"
        );
        assert!(desk.fails("run towing --points tows.csv --seeds 5", 0).contains(note), "{rows}");
    }
}
