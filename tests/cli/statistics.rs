//! Games on which plain sampling gives a confident wrong answer. Each true value is worked out by hand.

use serde_json::Value;

use crate::support::{Desk, Row, column, rows};

/// Pays 3 with the chance `slot.small`, and a jackpot that adds 0.2 on average: 1.1 in all.
const SLOT: &str = "constant('slot.small', { default = 0.3, min = 0, max = 1 })
constant('slot.odds', { default = 1e6, min = 1, max = 1e12 })
metric('y', { unit = 'coins' })
function play(p, dice, log)
    local small = dice.chance(p.slot.small)
    local big = dice.chance(1 / p.slot.odds)
    if big then log('Jackpot!') end
    return { y = (small and 3 or 0) + (big and 0.2 * p.slot.odds or 0) }
end";

fn slot() -> Desk {
    let desk = Desk::new();
    desk.write("game.luau", SLOT);
    desk
}

/// `game.luau`, with the constant `g.x` and the metric `y`, which `body` sets. The body starts on line 3.
pub fn game(fields: &str, body: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        format!(
            "constant('g.x', {{ default = 1, min = -1e300, max = 1e301 }}) metric('y', {{ {fields} }})
function play(p, dice) local x, y = p.g.x, 0
{body}
return {{ y = y }} end"
        ),
    );
    desk
}

/// `game.luau`, in which a hit comes with the chance `g.x`. A run gives up after 20 tries, and then reports `value`.
fn capped(value: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        format!(
            "constant('g.x', {{ default = 0.02, min = 0, max = 1 }})
input('slow', {{ default = false }})
metric('y', {{ nullable = true, better = 'lower' }}) metric('unfinished', {{ type = 'flag' }})
function play(p, dice)
    if p.slow then return {{ y = 15, unfinished = false }} end
    for try = 1, 20 do if dice.chance(p.g.x) then return {{ y = try, unfinished = false }} end end
    return {{ y = {value}, unfinished = true }}
end"
        ),
    );
    desk
}

pub fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap_or_else(|_| panic!("no {name} in {row:?}"))
}

impl Desk {
    pub fn y(&self, flags: &str) -> Row {
        self.summary(&format!("game.luau {flags}"), "y").remove(0)
    }

    pub fn csv(&self, line: &str) -> Vec<Row> {
        rows(&String::from_utf8(self.output(&format!("{line} --format csv")).stdout).unwrap())
    }

    /// Writes `game.toml` with these targets on `y`.
    pub fn targets(&self, head: &str, targets: &[&str]) -> &Self {
        let target =
            |(title, text)| format!("[[target]]\ntitle = '{title}'\nmetric = 'y'\n{text}\n");
        let targets: String = targets.iter().enumerate().map(target).collect();
        self.write("game.toml", format!("model = 'game.luau'\n{head}\n{targets}"))
    }

    /// In the order of the targets.
    pub fn verdicts(&self, flags: &str) -> Vec<String> {
        let mut found = self.csv(&format!("check game.toml {flags}"));
        found.sort_by_key(|row| row["target"].parse::<u32>().unwrap());
        found.iter().map(|row| row["verdict"].clone()).collect()
    }

    fn text(&self, line: &str) -> String {
        String::from_utf8(self.output(line).stdout).unwrap()
    }
}

/// The mean is within `share` of the truth, and within twice the reach of its interval.
#[track_caller]
fn assert_finds(row: &Row, truth: f64, share: f64) {
    let [mean, low, high] = ["mean", "ci_low", "ci_high"].map(|name| number(row, name));
    let miss = (mean - truth).abs();
    assert!(
        miss <= share * truth.abs() && miss <= high - low + 1e-9 * truth.abs(),
        "{truth}: {row:?}"
    );
}

#[test]
fn a_jackpot_that_never_came_is_in_the_mean_and_can_be_replayed() {
    let desk = slot();
    let row = desk.y("");
    assert_finds(&row, 1.1, 0.05);
    assert!(
        number(&row, "max") == 3.0
            && (number(&row, "mean") - number(&row, "mean_of_runs") - 0.2).abs() < 1e-9
    );
    let answer = desk.run("run game.luau");
    let line = answer.lines().find(|line| line.contains("game.luau:6")).unwrap();
    assert!(line.contains("1 in 1,000,000") && line.contains("adds 0.2 coins"), "{line}");
    assert!(desk.run(line.split_once("starbalance ").unwrap().1).contains("Jackpot!"));
    desk.refuses("replay game.luau --seed 0 --rare 1e9", &["no outcome that is rarer than 1 in"]);
}

#[test]
fn a_machine_that_loses_money_fails_the_gate() {
    for odds in ["2e4", "1e6", "1e9"] {
        let desk = slot();
        desk.targets(
            &format!("first_seed = 20000000\nset.slot.odds = {odds}"),
            &["max = 0.97", "max = 1.2"],
        );
        assert_eq!(desk.verdicts("--budget 40000"), ["fail", "pass"], "{odds}");
    }
}

#[test]
fn tune_allows_for_a_jackpot_and_measures_before_as_well_as_after() {
    let desk = slot();
    let line = "tune game.luau --vary slot.small=0.1:0.5 --target y.mean=0.92:0.98 --budget 2e5";
    let tuning = desk.json(line);
    assert!((tuning["parameters"]["slot.small"].as_f64().unwrap() - 0.25).abs() < 0.01, "{tuning}");
    let same_seeds = desk.y(&format!("--seeds {}", tuning["seeds"]));
    assert_finds(&same_seeds, 1.1, 0.03);
    assert!(
        (tuning["targets"][0]["before"].as_f64().unwrap() - number(&same_seeds, "mean")).abs()
            < 1e-9
    );
}

#[test]
fn rare_outcomes_of_every_shape_are_weighed_in() {
    let reels = "local reel = { blank = 90, bar = 9, seven = 1 }
        local a, b, c = dice.weighted(reel), dice.weighted(reel), dice.weighted(reel)
        y = (a == 'seven' and b == a and c == a) and 1e6 or 0";
    // The better wage is found on day d with the chance 1e-6, and paid on 11 − d days.
    let wage =
        "local wage = 1 for _ = 1, 10 do wage = dice.chance(1e-6) and 100001 or wage y += wage end";
    for (body, truth, share) in [
        ("for _ = 1, 50 do y += dice.chance(1e-8) and 1e6 or 0 end", 0.5, 0.05),
        (wage, 10.0 + 0.1 * 55.0, 0.05),
        ("y = dice.chance(1 - 1e-7) and 1 or -1e8", -9.0 - 1e-7, 0.001),
        ("y = ({ 1, 1e5, 1e7 })[dice.weighted({ 999989, 10, 1 })]", 12.0, 0.05),
        ("if dice.chance(1e-4) and dice.chance(1e-5) then y = 1e9 end", 1.0, 0.05),
        (
            "if dice.chance(0.02) and dice.chance(0.02) and dice.chance(0.02) then y = 1e6 end",
            8.0,
            0.1,
        ),
        (reels, 1.0, 0.25),
        ("y = 1e8 for _ = 1, 10 do if not dice.chance(0.2) then y = 0 break end end", 10.24, 0.25),
        // Here the rare outcome is the only way out of the loop.
        ("repeat y += 1 until dice.chance(0.0019)", 1.0 / 0.0019, 0.1),
    ] {
        let seeds = if body.starts_with("repeat") { "--seeds 1000" } else { "" };
        assert_finds(&game("", body).y(seeds), truth, share);
    }
    // Half of the runs are worth 1, and a millionth are worth a million.
    let mixed = game(
        "nullable = true",
        "y = dice.chance(0.5) and 1 or nil if dice.chance(1e-6) then y = 1e6 end",
    );
    assert_finds(&mixed.y(""), 3.0, 0.05);
}

#[test]
fn a_rare_outcome_costs_a_metric_that_it_does_not_move_nothing() {
    let [plain, cosmetic] = ["0", "1e-9"]
        .map(|chance| game("", &format!("dice.chance({chance}) y = dice.chance(0.5) and 2 or 0")));
    assert_eq!(plain.y(""), cosmetic.y(""));
    assert_eq!(cosmetic.targets("", &["min = 0.9"]).verdicts(""), ["pass"]);
}

#[test]
fn never_fails_if_a_rare_outcome_breaks_it() {
    let desk = game("", "y = dice.chance(1e-12) and -1 or 5");
    desk.targets("seeds = 500", &["stat = 'min'\nmin = 0", "stat = 'max'\nmax = 5"]);
    assert_eq!(desk.verdicts(""), ["fail", "pass"]);
    let answer = desk.text("check game.toml");
    let replay = answer.lines().find_map(|line| line.strip_prefix("  starbalance replay")).unwrap();
    assert_eq!(desk.json(&format!("replay {replay}"))["metrics"]["y"], -1.0);
    // One trap is common enough, but three in a run are not.
    let traps = game("", "y = 100 for _ = 1, 20 do y -= dice.chance(1e-3) and 34 or 0 end");
    assert_eq!(traps.targets("", &["stat = 'min'\nmin = 0"]).verdicts("--budget 20000"), ["fail"]);
}

#[test]
fn an_error_behind_a_rare_outcome_is_found_and_can_be_replayed() {
    let desk = game("", "assert(not dice.chance(1e-9), 'boom')");
    let message = desk.fails("run game.luau", 2);
    let replay = message.trim().rsplit_once("starbalance ").unwrap().1;
    assert!(desk.fails(replay, 2).contains("game.luau:3: boom"), "{message}");
}

#[test]
fn weighed_means_are_the_same_on_any_threads_and_shards() {
    let desk = game(
        "",
        "y = math.exp(6 * dice.random()) for _ = 1, 3 do y += dice.chance(1e-3) and 1e5 * dice.random() or 0 end",
    );
    let run = "run game.luau --seeds 5000 --sweep g.x=1,2 --format json";
    let whole = desk.run(&format!("{run} --threads 1"));
    assert_eq!(whole, desk.run(&format!("{run} --threads 5")));
    for shard in 1..=3 {
        desk.run(&format!(
            "run game.luau --seeds 5000 --sweep g.x=1,2 --shard {shard}/3 --out part{shard}"
        ));
    }
    assert_eq!(whole, desk.run("merge part1 part2 part3 --out all --format json"));
}

#[test]
fn a_precision_is_not_reached_by_seeing_nothing() {
    assert_finds(&game("", "y = dice.chance(5e-5) and 5e4 or 0").y("--precision y=10%"), 2.5, 1e-6);
    let hidden = game("", "y = dice.random() < 1e-9 and 5e4 or 0");
    assert!(
        hidden.fails("run game.luau --precision y=10% --budget 50000", 1).contains("not reached")
    );
}

#[test]
fn where_the_dice_cannot_know_a_verdict_takes_a_tenth_of_the_budget() {
    let desk = game("", "y = dice.random()");
    desk.targets("seeds = 100", &["max = 2"]);
    let answer = desk.json("check game.toml --budget 300000");
    assert_eq!((&answer["passed"], &answer["targets"][0]["seeds"]), (&true.into(), &30_000.into()));
    let missed = "that is rarer than 1 in 10,000 runs could have been missed";
    assert!(desk.run("check game.toml --budget 300000").contains(missed));
    assert!(desk.fails("run game.luau --precision y=0.1 --budget 300000", 0).contains(missed));
    assert!(desk.run("tune game.toml --vary g.x=0:2 --budget 300000").contains(missed));
}

#[test]
fn sensitivity_sees_a_prize_that_never_came() {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        "constant('g.wage', { default = 10, min = 0, max = 20 }) constant('g.prize', { default = 1e8, min = 0, max = 2e8 })
        metric('y') function play(p, dice) return { y = p.g.wage + (dice.chance(2e-6) and p.g.prize or 0) } end",
    );
    // The prize moves the mean twenty times as far as the wage does.
    for flags in ["--vary g.wage --vary g.prize", ""] {
        let answer = desk.json(&format!("sensitivity game.luau {flags} --budget 50000"));
        let first = &answer["indices"][0];
        assert!(
            first["parameter"] == "g.prize"
                && (first["total"].as_f64().unwrap() - 400.0 / 401.0).abs() < 0.002
        );
        assert!(answer["answer"].as_str().unwrap().contains("depends most on g.prize"), "{answer}");
        assert!(first["luck_share"].as_f64().unwrap() > 0.999);
    }
}

#[test]
fn a_mean_that_a_few_runs_carry_is_open_and_passes_nothing_by_that_end() {
    let normal =
        "math.sqrt(-2 * math.log(1 - dice.random())) * math.cos(2 * math.pi * dice.random())";
    let doubling = "y = 1 while y > 0 and y < 2^20 and not dice.chance(0.2) do y *= dice.chance(0.5) and 2 or 0 end";
    for (body, truth) in [(&*format!("y = math.exp(3 * {normal})"), 4.5_f64.exp()), (doubling, 1.0)]
    {
        let desk = game("", body);
        let row = desk.y("");
        assert!(row["ci_high"].is_empty() && number(&row, "ci_low") < truth, "{row:?}");
        assert!(desk.run("run game.luau").contains("The mean of y has not settled"));
        desk.targets("", &["max = 1000", "min = 0.1", "max = 0.1"]);
        assert_eq!(desk.verdicts("--budget 20000"), ["undecided", "pass", "fail"]);
    }
    assert_finds(&game("", &format!("y = math.exp({normal})")).y(""), 0.5_f64.exp(), 0.05);
}

#[test]
fn no_interval_of_a_cost_goes_below_zero() {
    let all = rows(&Desk::new().run("run campaign --seeds 1000 --format csv"));
    let costs: Vec<_> = all.iter().filter(|row| row["metric"].starts_with("spent_")).collect();
    assert!(costs.len() > 5 && costs.iter().all(|row| number(row, "ci_low") >= 0.0), "{costs:?}");
}

#[test]
fn quantiles_are_as_good_far_from_zero() {
    let desk = game("type = 'count'", "y = x + dice.roll('1d20')");
    let [near, far] = ["0", "100000"].map(|base| desk.y(&format!("--set g.x={base}")));
    for name in ["min", "p05", "p25", "p50", "p75", "p95", "max"] {
        assert_eq!(number(&far, name), 100_000.0 + number(&near, name));
    }
    desk.targets("set.g.x = 100000", &["stat = 'p95'\nmax = 100005", "stat = 'p50'\nmin = 100008"]);
    assert_eq!(desk.verdicts("--budget 40000"), ["fail", "pass"]);
    let or_nothing =
        game("type = 'count'", "y = dice.roll('1d20') + 1e5 if dice.chance(0.03) then y = 0 end")
            .y("");
    assert_eq!(
        ["min", "p25", "p50"].map(|name| number(&or_nothing, name)),
        [0.0, 100_005.0, 100_010.0]
    );
    // The true p95 is 1,149.5.
    let even = game("", "y = dice.uniform(1045, 1155)");
    even.targets("", &["stat = 'p95'\nmax = 1149.1", "stat = 'p95'\nmax = 1149.9"]);
    assert_eq!(even.verdicts(""), ["fail", "pass"]);
}

#[test]
fn small_counts_raise_no_false_alarm() {
    // One hit in these runs would fail by Wilson's interval. The rate is half its limit.
    let desk = game("type = 'flag'", "y = dice.random() < 2.5e-5");
    desk.targets("seeds = 1000", &["max = 5e-5"; 20]);
    let mut hits = 0;
    for range in 0..60 {
        let found =
            desk.csv(&format!("check game.toml --budget 1000 --first-seed {}", 1000 * range));
        hits += usize::from(number(&found[0], "estimate") > 0.0);
        assert_eq!(column(&found, "verdict"), ["undecided"; 20]);
    }
    assert!(hits > 0);
}

#[test]
fn the_same_is_measured_against_the_mean_before() {
    let verdict = |desk: &Desk, flags: &str| {
        desk.csv(&format!("compare game.luau --seeds 20000 {flags}"))[0]["verdict"].clone()
    };
    let shiny = game("type = 'flag'", "y = dice.chance(x * 1e-5)");
    assert_eq!(verdict(&shiny, "--change g.x=3"), "higher");
    assert_eq!(verdict(&shiny, "--change g.x=1.001 --tolerance 1%"), "same");
    assert_eq!(
        verdict(&slot(), "--set slot.odds=2e4 --change slot.small=0.45 --tolerance 5%"),
        "higher"
    );
    // The spread is a hundred times the mean, and the change a tenth of it.
    let wide = game("", "y = x + dice.uniform(-170, 170)");
    assert_eq!(verdict(&wide, "--change g.x=1.1 --tolerance 1%"), "higher");
    assert_eq!(verdict(&game("", "y = dice.chance(1e-9) and 1 or 0"), "--change g.x=2"), "same");
    assert_eq!(verdict(&game("", "y = dice.chance(1e-9) and x or 0"), "--change g.x=2"), "higher");
}

#[test]
fn another_share_of_nulls_is_a_change() {
    let desk = game(
        "nullable = true, better = 'higher'",
        "y = dice.uniform(90, 110) if not dice.chance(x) then y = nil end",
    );
    let line = "compare game.luau --set g.x=0.9 --change g.x=0.01 --seeds 50000 --tolerance 5%";
    assert!(desk.run(line).lines().next().unwrap().contains("applies to 1% of runs, not 90%"));
    let row = &desk.csv(line)[0];
    assert!(row["verdict"] == "undecided" && (number(row, "n_b") - 500.0).abs() < 100.0, "{row:?}");

    desk.targets("set.g.x = 0.9", &["min = 50"]).run("check game.toml --budget 20000 --out before");
    desk.targets("set.g.x = 0.5", &["min = 50"]);
    let moved =
        &desk.json("check game.toml --budget 20000 --baseline before")["baseline"]["moved"][0];
    assert!((moved["share_now"].as_f64().unwrap() - 0.5).abs() < 0.03, "{moved}");
}

#[test]
fn an_option_that_applies_less_often_is_not_dominant() {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        "input('greedy', { default = false }) input('day', { default = 1, min = 1, max = 2, whole = true })
        metric('y', { nullable = true, better = 'higher' })
        function play(p, dice) return { y = if not p.greedy then 10 elseif dice.chance(0.1) then 20 else nil } end",
    );
    let ranking = desk.json("compare game.luau --over greedy --sweep day=1,2 --seeds 2000");
    assert_eq!(
        (&ranking["dominant"], &ranking["ranking"][0]["greedy"]),
        (&Value::Null, &true.into())
    );
}

#[test]
fn unfinished_runs_improve_no_mean_rank_or_verdict() {
    // The true mean is 50 tries. The runs that finish take about 10.
    for value in ["20", "nil"] {
        let desk = capped(value);
        let row = desk.y("");
        assert!(
            row["ci_high"].is_empty() && number(&row, "mean") > 16.0 && row["p50"] == "20.0",
            "{row:?}"
        );
        desk.targets(
            "",
            &[
                "max = 30",
                "stat = 'p50'\nmax = 25",
                "stat = 'max'\nmax = 20",
                "stat = 'p05'\nmax = 5",
            ],
        );
        assert_eq!(
            desk.verdicts("--budget 20000"),
            ["undecided", "undecided", "undecided", "pass"]
        );
        for flags in ["", "--vary g.x=0.01:0.03"] {
            let found = desk.json(&format!("sensitivity game.luau {flags} --budget 20000"));
            assert_eq!(
                (&found["metrics"][0]["response"], &found["indices"][0]["total"]),
                (&"unfinished".into(), &Value::Null)
            );
        }
        let ranking = desk.csv("compare game.luau --over slow --seeds 5000");
        assert_eq!(
            (column(&ranking, "slow"), column(&ranking, "rank")),
            (vec!["1", "0"], vec!["1", "2"])
        );
        assert_eq!(
            desk.csv("compare game.luau --set g.x=0 --change g.x=1e-30 --seeds 500")[0]["verdict"],
            "undecided"
        );
    }
    let desk = Desk::new();
    let ranking = desk.csv("compare healing --set doctor_skill=0 --set crew_skill=0 --over healing.ship_rest_hours.critical=24,5000 --seeds 500");
    assert_eq!(
        (&*ranking[0]["healing.ship_rest_hours.critical"], &*ranking[1]["rank"]),
        ("24", "2")
    );
    desk.write(
        "short.toml",
        "model = 'healing'\nset.most_hours = 10\n[[target]]\nmetric = 'hours'\nmax = 8",
    );
    desk.fails("check short.toml", 1);
}

#[test]
fn a_rare_unfinished_run_leaves_the_highest_value_open() {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        "metric('y') metric('unfinished', { type = 'flag' })
        function play(p, dice) local stuck = dice.chance(1e-7) return { y = stuck and 50 or 5, unfinished = stuck } end",
    );
    assert_eq!(
        desk.targets("seeds = 500", &["stat = 'max'\nmax = 60"]).verdicts("--budget 2000"),
        ["undecided"]
    );
}

#[test]
fn one_ranking_says_highest_and_names_what_it_held_fixed() {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        "input('a', { default = 'golem', options = { 'golem', 'rogue' } }) input('b', { default = 'anyone', options = { 'anyone', 'golem' } })
        metric('y', { better = 'higher' }) function play(p, dice) return { y = if p.a == 'golem' then 2 else 1 } end",
    );
    let ranking = desk.json("compare game.luau --over a --seeds 200");
    assert_eq!(
        ranking["answer"],
        "On average, golem has the highest y (2). This holds with b = anyone."
    );
    assert_eq!(
        desk.json("compare game.luau --over a --sweep b=all --seeds 200")["dominant"]["a"],
        "golem"
    );
    assert!(!desk.run("compare game.luau --over a --seeds 200").contains("assumed"));
}

#[test]
fn rounded_figures_add_up() {
    let desk = game("", "y = 850000 + 3e5 * dice.uniform(-1, 1) - 1000 * x * (1 + dice.random())");
    let answer = desk.run("compare game.luau --change g.x=2 --seeds 300");
    let row = answer.lines().find(|line| line.starts_with("  y ")).unwrap().replace(',', "");
    let figures: Vec<f64> =
        row.split_whitespace().skip(1).take(3).map(|cell| cell.parse().unwrap()).collect();
    assert!(figures[1] - figures[0] == figures[2] && (figures[2] + 1500.0).abs() < 200.0, "{row}");
    assert!(desk.run("run game.luau --seeds 10").contains("  lowest "));
}
