//! A script's memory and library.

use crate::support::Desk;

fn desk_with(body: &str) -> Desk {
    let desk = Desk::new();
    desk.write("game.luau", format!("metric('score')\nfunction play(p, dice, log)\n{body}\nend"));
    desk
}

#[test]
fn the_limit_of_memory_is_for_one_run() {
    // Each run keeps 94 MB, and the jackpot's chance must be counted once though it is rolled in both tries.
    let heavy = "local prize, kept = if dice.chance(1e-6) then 1e6 else 0, {}
        for at = 1, 90 do kept[at] = table.create(65536, at) end
        return { score = #kept + prize }";
    let light = heavy.replace("65536", "1");
    let mean = |body: &str, threads: u32| {
        desk_with(body).summary(&format!("game.luau --seeds 12 --threads {threads}"), "score")[0]["mean"].clone()
    };
    assert_eq!([mean(heavy, 1), mean(heavy, 3)], [mean(&light, 1), mean(&light, 1)]);

    // Each of these notations is new, and all together would take over 256 MiB.
    let notations = "for _ = 1, 100 do dice.roll(dice.whole(1, 1e9) .. string.rep('+1', 200)) end return { score = 1 }";
    desk_with(notations).run("run game.luau --seeds 99 --threads 1");
}

#[test]
fn a_chance_far_above_one_is_remarked_with_its_line() {
    let notes = |chance: &str| {
        let desk =
            desk_with(&format!("return {{ score = if dice.chance({chance}) then 1 else 0 }}"));
        desk.fails("run game.luau", 0)
    };
    assert!(notes("30").starts_with("game.luau:3: a chance of 30 is certain"), "{}", notes("30"));
    assert_eq!(notes("30").lines().count(), 1);
    assert_eq!(notes("1.2"), "");
}

#[test]
fn powers_and_logarithms_are_those_of_the_portable_library() {
    type Function = fn(f64) -> f64;
    let cases: [(&str, Function); 8] = [
        ("x ^ 1.7", |x| pxfm::f_pow(x, 1.7)),
        ("math.pow(1.7, x)", |x| pxfm::f_pow(1.7, x)),
        ("math.exp(x)", pxfm::f_exp),
        ("math.log(x)", pxfm::f_log),
        ("math.log10(x)", pxfm::f_log10),
        ("math.sin(x)", pxfm::f_sin),
        ("math.atan2(x, 3)", |x| pxfm::f_atan2(x, 3.0)),
        ("math.tanh(x)", pxfm::f_tanh),
    ];
    let exact =
        "assert(10^-5 == 1e-5 and math.exp(1) == 2.718281828459045 and math.log(81, 3) == 4)";
    desk_with(&format!("{exact} return {{ score = 1 }}")).run("run game.luau --seeds 1");
    for (formula, function) in cases {
        let desk = Desk::new();
        let play = format!(
            "function play(p, dice) local x = 9 * dice.random() return {{ x = x, y = {formula} }} end"
        );
        desk.write("game.luau", format!("metric('x') metric('y') {play}"));
        desk.run("run game.luau --seeds 2000 --out out");
        for row in crate::support::rows(&desk.read("out/runs.csv")) {
            let [x, y] = ["x", "y"].map(|name| row[name].parse::<f64>().unwrap());
            assert_eq!(y, function(x), "{formula} at {x}");
        }
    }
}

#[test]
fn long_texts_and_lists_give_what_short_ones_do() {
    let body = "for _, size in { 3, 9000 } do
            local gap = string.rep('.', size) .. '%'
            local text = 'a' .. gap .. gap .. 'bc'
            local first, last = string.find(text, gap, 3, true)
            assert(first == size + 3 and last == 2 * size + 3 and not text:find(gap .. 'x', 1, true))
            assert(table.concat(text:split(gap), '|') == 'a||bc')
            local list = {}
            for at = 1, size do list[at] = tostring(1e5 - at) end
            table.sort(list)
            assert(list[1] == tostring(1e5 - size) and list[size] == '99999')
        end
        log('%d gold, %3d%%', 2.5, 7) log('+10%dmg for', 4)
        return { score = #table.move({ 1, 2 }, 1, 2, 3) }";
    let told = desk_with(body).run("replay game.luau --seed 0");
    assert!(told.contains("2.5 gold,   7%") && told.contains("+10%dmg for 4"), "{told}");
    desk_with("table.move({}, 1, 2e9, 2)").refuses("run game.luau", &["game.luau:3: table.move"]);
    desk_with("string.rep('a', 1e6):match('[' .. string.rep('b', 1e5) .. 'a]*c')")
        .refuses("run game.luau", &["game.luau:3: this pattern"]);
    desk_with("dice.roll('1-6+2')").refuses("run game.luau", &["dice.whole(1, 6)"]);
    desk_with("return { score = dice.roll('5+' .. -1) }").assert_mean("game.luau", "score", 4.0);
}
