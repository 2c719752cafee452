"""Measures how many times fewer runs `compare` needs than independent seeds would."""

from trials import ask, chosen_program, print_head, print_row

CASES = [
    ("repair", "percent_repaired", "repair.mineral_chance=0.072", 1_000_000),
    ("duel", "a_wins", "duel.base_damage=15.45", 1_000_000),
    ("duel", "a_wins", "duel.critical_chance=0.052", 1_000_000),
    ("duel", "a_wins", "a_hull=206", 1_000_000),
    ("weather", "damage", "weather.shift_chance=0.103", 1_000_000),
    ("weather", "damage", "weather.one_hit_chance=0.206", 1_000_000),
    ("campaign", "net_worth", "fuel.price=1030", 2000),
    ("campaign", "net_worth", "mineral.value.gold=391", 2000),
]

if __name__ == "__main__":
    program = chosen_program(__doc__)
    print_head(["Model", "Change", "Headline metric"], ["Factor", "Least among those that moved"])
    for model, headline, change, seeds in CASES:
        answer = ask(program, f"compare {model} --change {change} --seeds {seeds}")
        rows = {row["metric"]: row for row in answer["differences"]}
        moved = [
            (row["pairing_factor"], metric)
            for metric, row in rows.items()
            # By the interval, since the verdict calls a real but tiny move the same.
            if row["pairing_factor"] is not None and not row["ci_low"] <= 0 <= row["ci_high"]
        ]
        ((name, values),) = answer["changes"].items()
        print_row(
            model,
            f"`{name}` {values['a']:g} to {values['b']:g}",
            f"`{headline}`",
            f"{rows[headline]['pairing_factor']:.1f}",
            "{:.1f} (`{}`)".format(*min(moved)) if moved else "none moved",
        )
