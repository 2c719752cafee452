//! Models in Luau.

use starbalance::{Catalog, conformance, external};

use crate::duel_exact;
use crate::support::{Desk, column, rows};

const DUEL: &str = "scenarios/scripts/duel.luau";
const LOOT: &str = "scenarios/scripts/loot.luau";

/// `game.luau`, with `top` on line 2 and `body` on line 4.
fn desk_with(top: &str, body: &str) -> Desk {
    let desk = Desk::new();
    desk.write(
        "game.luau",
        format!(
            "input('size', {{ default = 1, min = 0, max = 9 }}) metric('score')\n{top}\nfunction play(p, dice, log)\n{body}\nend"
        ),
    );
    desk
}

#[test]
fn the_shipped_scripts_conform() {
    let catalog = external::with_external_models(&Catalog::default(), false);
    for script in [DUEL, LOOT] {
        let model = catalog.open(script, "".as_ref()).unwrap();
        assert_eq!(conformance::check(&*model), Ok(()));
    }
}

#[test]
fn the_duel_agrees_with_convolution() {
    for (setting, means) in duel_exact::cases() {
        let pins: String = setting.split_whitespace().map(|pin| format!(" --set {pin}")).collect();
        for (metric, mean) in means {
            Desk::new().assert_mean(&format!("{DUEL} --seeds 20000{pins}"), metric, mean);
        }
    }
}

#[test]
fn the_pity_timer_cuts_off_a_geometric_wait() {
    let (desk, study) = (Desk::new(), format!("{LOOT} --set chests=60 --seeds 3000"));
    desk.assert_mean(&study, "first_legendary", (1.0 - 0.99f64.powi(60)) / 0.01);
    desk.assert_mean(&study, "pitied", 0.99f64.powi(60));
}

#[test]
fn the_dice_have_their_odds() {
    for (draw, mean) in [
        ("dice.roll('3d6 + 1')", 11.5),
        ("dice.roll('D20-2d4-1')", 4.5),
        ("dice.roll('2d6+' .. -3)", 4.0),
        ("dice.whole(-1, 2)", 0.5),
        ("dice.uniform(2, 8)", 5.0),
        ("if dice.chance(0.3) then 1 else 0", 0.3),
        ("dice.weighted({ 1, 0, 3 })", 2.5),
        ("#dice.weighted({ a = 1, bbb = 4 })", 2.6),
        // Two streams are independent, or this would be a third.
        ("dice.stream('x', 1).random() * dice.stream('x', 2).random()", 0.25),
    ] {
        desk_with("", &format!("return {{ score = {draw} }}")).assert_mean(
            "game.luau",
            "score",
            mean,
        );
    }
}

#[test]
fn a_row_depends_on_its_seed_alone_on_any_threads_and_shards() {
    let (desk, study) = (Desk::new(), format!("run {LOOT} --set chests=9 --seeds 20005"));
    for threads in [1, 2, 7] {
        desk.run(&format!("{study} --threads {threads} --out {threads}"));
        assert!(desk.files(&threads.to_string()) == desk.files("1"));
    }
    for shard in 1..=3 {
        desk.run(&format!("{study} --shard {shard}/3 --out part-{shard}"));
    }
    desk.run("merge part-1 part-2 part-3 --out merged");
    assert!(desk.files("merged") == desk.files("1"));
    let replay = desk.json(&format!("replay {LOOT} --set chests=9 --seed 777"));
    let gold = rows(&desk.read("1/runs.csv"))[777]["gold"].parse().ok();
    assert_eq!(replay["metrics"]["gold"].as_f64(), gold);
}

#[test]
fn no_state_passes_from_run_to_run() {
    let counting = desk_with("local runs = 0", "runs += 1 return { score = runs }");
    assert_eq!(column(&counting.summary("game.luau", "score"), "max"), ["1.0"]);
    for (top, body) in [
        ("runs = 0", "runs += 1"),
        ("local kept = { deep = {} }", "kept.deep.runs = 1"),
        ("", "p.size = 2"),
        ("", "dice.runs = 1"),
        ("", "math.runs = 1"),
        ("", "getmetatable('').runs = 1"),
    ] {
        desk_with(top, body).refuses("run game.luau", &["game.luau:4: a run cannot change"]);
    }
}

#[test]
fn a_loop_goes_in_the_order_of_the_keys() {
    let top = "local kept = { b = 2, [true] = 5, a = 1, [0.5] = 3, [false] = 4, [-1] = 6 } \
        local each = pairs local function of(get) return get() end";
    for (head, values) in [
        ("kept", "631245"),
        ("table.clone(kept)", "631245"),
        ("pairs(kept)", "631245"),
        ("each(kept)", "631245"),
        ("next, kept", "631245"),
        ("next, kept, 'a'", "245"),
        ("kept or function() while false do end end", "631245"),
        ("nil or kept -- do\n", "631245"),
        ("of(function() for _ in {} do end do return kept end end)", "631245"),
        ("{ `{#'do'}`, '\\z  1', [=[9]=], [5] = 0b11 }", "2193"),
        ("setmetatable({}, { __iter = function() return next, kept end })", "631245"),
        ("function(_, key) return next(kept, key) end", "631245"),
        ("ipairs({ 7, 8, x = 9 })", "78"),
    ] {
        let body = format!(
            "local seen = '' --[[ é in ]] for _, value in {head} do seen ..= value end return {{ score = tonumber(seen) }}"
        );
        let replay = desk_with(top, &body).json("replay game.luau --seed 0");
        assert_eq!(replay["metrics"]["score"].as_f64(), values.parse().ok(), "{head}");
    }
}

#[test]
fn a_loop_sees_what_it_adds_to_a_list() {
    for queue in ["{ 1 }", "setmetatable({ 1 }, {})", "{ 1, name = 0 }", "{ [0] = 0, 1 }"] {
        for head in ["queue", "pairs(queue)"] {
            let body = format!(
                "local queue, sum = {queue}, 0
                for _, value in {head} do
                    sum += value
                    if value > 0 and value < 10 then table.insert(queue, value + 1) end
                end
                return {{ score = sum }}"
            );
            let replay = desk_with("", &body).json("replay game.luau --seed 0");
            assert_eq!(replay["metrics"]["score"].as_f64(), Some(55.0), "{head} of {queue}");
        }
    }
}

#[test]
fn a_replay_logs_whatever_the_run_let_pass() {
    let body = "log('%s, %s, %.1f', true, nil, 2) log('50% left:', 3) log('%d', 'x') log() return { score = 1 }";
    let told = desk_with("", body).run("replay game.luau --seed 0");
    for line in ["true, nil, 2.0", "50% left: 3", "%d x"] {
        assert!(told.contains(line), "{told}");
    }
}

#[test]
fn keys_that_come_and_go_give_the_same_rows_on_any_threads() {
    // The garbage makes the collector run, which moves such keys in Luau's own order.
    let desk = desk_with(
        "local NAMES = string.split('poison burn stun slow haste bleed shield', ' ')",
        "local effects, score = {}, 0
        for turn = 1, 40 do
            effects[NAMES[dice.whole(1, #NAMES)]] = dice.whole(1, 3)
            local garbage = table.create(200, 0)
            for name, turns in effects do
                score += #name * dice.random()
                effects[name] = if turns > 1 then turns - 1 else nil
            end
        end
        return { score = score }",
    );
    desk.run("run game.luau --seeds 1500 --threads 1 --out 1");
    desk.run("run game.luau --seeds 1500 --threads 3 --out 3");
    assert!(desk.files("1") == desk.files("3"));
}

#[test]
fn no_address_shows() {
    for (body, cause) in [
        ("for _ in { [{}] = 1 } do end", "has no fixed order"),
        ("for _ in pairs({ 1, [play] = 1 }) do end", "has no fixed order"),
        ("next({ [{}] = 1 })", "has no fixed order"),
        ("dice.weighted({ [{}] = 1 })", "has no fixed order"),
        ("table.foreach({}, log)", "no table.foreach"),
        ("local _ = tostring({})", "no text but its address"),
        ("local _ = `{play}`", "no text but its address"),
        ("local _ = string.format('%d %*', 1, {})", "no text but its address"),
    ] {
        desk_with("", body).refuses("run game.luau", &["game.luau:4: ", cause]);
    }
    let desk = desk_with(
        "local orc = setmetatable({}, { __tostring = function() return 'Orc' end }) local health = { [orc] = 7 }",
        "log(orc, `{orc}`, {}) return { score = health[orc] }",
    );
    assert!(desk.run("replay game.luau --seed 0").contains("Orc Orc (a table)"));
}

#[test]
fn one_rules_file_serves_every_script_and_model() {
    let script = |name: &str| {
        format!(
            "constant('{name}', {{ default = 1, min = 0, max = 9 }}) metric('score')
            function play(p, dice) return {{ score = p.{name} + dice.random() / 10 }} end"
        )
    };
    let desk = Desk::new();
    desk.write("a.luau", script("shop.price")).write("more/b.lua", script("shop.tax"));
    desk.write("rules/hard.toml", "shop.price = 3\nloot.pity = 9\nfuel.price = 1500\n");
    desk.run("tune more/b.lua --vary shop.tax --target score=4.9:5.2 --write rules/hard.toml");
    desk.assert_mean("a.luau --rules rules/hard.toml", "score", 3.05);
    desk.assert_mean("more/b.lua --rules rules/hard.toml", "score", 5.05);
    desk.write("0old.luau", script("shop.tax").replace("max = 9", "max = 2"));
    desk.run("run repair --rules rules/hard.toml");
    desk.refuses("run 0old.luau --rules rules/hard.toml", &["0 to 2"]);
    desk.write("0old.luau", script("shop.rent") + " end").write("rent.toml", "shop.rent = 1");
    desk.refuses("run repair --rules rent.toml", &["does not load: ./0old.luau:2"]);
    for (rule, cause) in [("shop.prize = 3", "`shop.price`?"), ("shop.tax = 10", "0 to 9")] {
        desk.write("bad.toml", rule).refuses("run repair --rules bad.toml", &["bad.toml:1", cause]);
    }
}

#[test]
fn two_versions_of_a_script_are_compared_on_the_same_luck() {
    let desk = desk_with("", "return { score = p.size + dice.roll('d6') }");
    let edited = |metric: &str| {
        format!(
            "input('bonus', {{ default = 0, min = 0, max = 9 }}) input('size', {{ default = 1, min = 0, max = 9 }}) {metric}
            function play(p, dice) return {{ score = 2 * p.size + p.bonus + dice.roll('d6') }} end"
        )
    };
    desk.write("new.luau", edited("metric('score')"));
    let line = "compare game.luau new.luau --sweep size=2,5 --change bonus=1";
    let differences = rows(&desk.run(&format!("{line} --format csv")));
    let off = column(&differences, "diff").into_iter().zip([3.0, 6.0]);
    assert_eq!(
        off.filter(|(diff, exact)| (diff.parse::<f64>().unwrap() - exact).abs() < 1e-9).count(),
        2
    );
    let answer = desk.run(line);
    assert!(answer.contains("from game.luau to new.luau and bonus to 1 raises"), "{answer}");
    assert!(answer.contains("replay new.luau --set size=5 --set bonus=1 --seed"), "{answer}");
    desk.write("new.luau", edited("metric('score', { nullable = true })"));
    desk.refuses("compare game.luau new.luau", &["declare `score` with another"]);
    desk.refuses("compare game.luau duel", &["no metric in common"]);
}

#[test]
fn a_script_has_no_other_luck_and_no_way_out() {
    for name in "os.clock io.open require loadstring getfenv setfenv debug.info buffer.create coroutine.wrap collectgarbage gcinfo newproxy pcall _G.os".split(' ') {
        let root = name.split('.').next().unwrap();
        desk_with("", &format!("return {{ score = {name} }}"))
            .refuses("run game.luau", &[&format!("game.luau:4: there is no variable `{root}`")]);
    }
    for (body, cause) in [
        ("return { score = math.random() }", "no math.random"),
        ("print(1)", "cannot print"),
        ("setmetatable({}, { __mode = 'k' })", "no weak tables"),
    ] {
        desk_with("", body).refuses("run game.luau", &[cause]);
    }
}

#[test]
fn an_error_names_its_line_its_seed_and_the_replay() {
    for (body, cause) in [
        (
            "return { score = p.sise }",
            "game.luau:4: there is no parameter `sise`. Did you mean `size`?",
        ),
        (
            "return { scroe = 1 }",
            "`scroe`, which is not declared as a metric. Did you mean `score`?",
        ),
        ("return { score = 0 / 0 }", "not NaN"),
        ("return {}", "gave no `score`"),
        ("return { score = dice.roll('3d') }", "game.luau:4: `3d` is not dice notation"),
        ("while true do end", "game.luau:4: this has gone on for 5 seconds"),
        ("local all = {} while true do table.insert(all, table.create(1e6, 0)) end", "256 MiB"),
    ] {
        let replay = "starbalance replay game.luau --set size=2 --seed 5";
        desk_with("", body).refuses("run game.luau --set size=2 --first-seed 5", &[cause, replay]);
    }
    desk_with("local = 1", "").refuses("run game.luau", &["game.luau:2: "]);
}

#[test]
fn the_runs_before_an_error_are_kept() {
    let desk =
        desk_with("", "log('Begun', 1) assert(dice.random() >= 1e-4, 'boom') return { score = 1 }");
    let message = desk.fails("run game.luau --seeds 1e6 --out out", 2);
    let seed: usize = message
        .split("--seed ")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let kept = rows(&desk.read("out/unfinished/runs.csv")).len();
    assert!(kept > 0 && kept <= seed && seed < kept + 256, "{kept} runs before seed {seed}");
    let replay = desk.output(&format!("replay game.luau --seed {seed}"));
    assert!(String::from_utf8_lossy(&replay.stdout).contains("Begun 1"));
    assert!(String::from_utf8_lossy(&replay.stderr).contains("game.luau:4: boom"));
}

#[test]
fn the_starter_script_answers_every_question() {
    let desk = Desk::new();
    desk.run("init . --script");
    for (line, said) in [
        ("describe my_game.luau", "troll.health"),
        ("replay my_game.luau --seed 1", "Turn 1: "),
        ("compare my_game.luau --change armor=4 --seeds 2000", "raises won"),
        ("sensitivity my_game.luau --budget 20000", "troll.health"),
    ] {
        assert!(desk.run(line).contains(said), "{line}: {}", desk.run(line));
    }
}

#[test]
fn the_tutorial_goes_from_a_failing_check_to_a_passing_one() {
    let (desk, page) = (Desk::new(), include_str!("../../docs/own-game.md"));
    let block = |language: &str| {
        page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    desk.write("forge.luau", block("lua")).write("forge.toml", block("toml"));
    desk.fails("check forge.toml", 1);
    let lines = page
        .lines()
        .filter_map(|line| line.strip_prefix("    starbalance "))
        .filter(|line| line.contains("forge"));
    let last = lines.map(|line| desk.run(line)).collect::<Vec<_>>().pop().unwrap();
    assert!(last.contains("1 target passes"), "{last}");
}

#[test]
fn lerp_is_plain_arithmetic_a_percent_sign_is_text_and_a_range_is_no_roll() {
    let body = "local a, b, t = dice.random(), 17 * dice.random(), dice.random()
        local from, to = vector.create(a, b, t), vector.create(b, t, a)
        log('Shields at 50% damage taken:', 7) log('%d%% of %s', 5, 'hull')
        return { score = math.abs(math.lerp(a, b, t) - (a + (b - a) * t)) + vector.magnitude(vector.lerp(from, to, t) - (from + (to - from) * t)) }";
    let desk = desk_with("", body);
    assert_eq!(desk.summary("game.luau --seeds 500", "score")[0]["max"], "0.0");
    assert!(
        desk.run("replay game.luau --seed 1")
            .contains("Shields at 50% damage taken: 7\n  5% of hull")
    );
    desk_with("", "return { score = dice.roll('2-12') }")
        .refuses("run game.luau", &["game.luau:4", "dice.whole(2, 12)"]);
}
