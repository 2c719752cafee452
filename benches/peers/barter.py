"""One attempt at one item, round by round, with a trader who barters.

A margin is a price's distance from the best price in the trader's favour, so that buying and
selling differ only in a sign.
"""

from .dice import Draw, State
from .styles import Given, Peer, Row, Run, Settings, inlined

OPENINGS = {
    "buy": {"a_lot": (0.5, 1.0), "a_little": (0.25, 0.5)},
    "sell": {"a_lot": (0.25, 0.5), "a_little": (0.15, 0.25)},
}
# Frustration that ends the trade: in a row, and in all.
LIMITS = {"a_lot": (4, 6), "a_little": (3, 5)}
WITHDRAWAL = {"standard": 0.6, "specialty": 0.3}
ACCEPT, REFUSE, OFFER = range(3)
FIRST_MOVE = {"accept": ACCEPT, "refuse_once": REFUSE, "haggle": OFFER, "lowball": OFFER}


def barter_numbers(settings: Settings) -> list[float]:
    side, economy = settings.get("side", "buy"), settings.get("economy", "a_lot")
    mood, strategy = settings.get("mood", "yellow"), settings.get("strategy", "haggle")
    bid, step = settings.get("opening_offer", 0.8), settings.get("offer_step", 0.05)
    if strategy == "lowball":
        bid, step = settings.get("lowball_offer", 0.4), 0
    sign = 1 if side == "buy" else -1
    low, high = OPENINGS[side][economy]
    trader = [low, high - low, mood == "green", 2 if mood == "red" else 1, *LIMITS[economy]]
    bids = [sign * bid**sign, step, sign * max(bid, 1) ** sign]
    player = [settings.get("guess_error", 0.1), settings.get("patience", 2), FIRST_MOVE[strategy]]
    return [*trader, WITHDRAWAL[settings.get("good", "standard")], sign, *bids, *player]


def barter_run(draw: Draw) -> Run:
    @inlined
    def run(state: State, given: Given) -> Row:
        low, width, is_green, points, streak_limit, total_limit, withdrawal = given[:7]
        sign, bid, step, last_bid, error, patience, first_move = given[7:]
        state, roll = draw(state)
        margin = low + width * roll
        if is_green:
            state, roll = draw(state)
            margin *= 0.75 - 0.15 * roll
        if first_move == ACCEPT:
            return 1.0, 1 + sign * margin, 1.0, 0.0
        state, roll = draw(state)
        if first_move == REFUSE:
            if roll < withdrawal or 2 * points >= streak_limit:
                return 0.0, 0.0, 1.0, 2 * points
            state, roll = draw(state)
            return 1.0, 1 + sign * margin * (0.7 - 0.4 * roll), 2.0, 2 * points

        guess = 1 + error * (2 * roll - 1)
        rounds, last_gap, streak, frustration = 0.0, 0.0, 0.0, 0.0
        while rounds < 100:
            signed_offer = guess * min(bid + step * rounds, last_bid)
            offer, offered_margin = abs(signed_offer), signed_offer - sign
            rounds += 1
            if margin <= offered_margin or frustration >= patience * points:
                return 1.0, 1 + sign * margin, rounds, frustration
            gap = abs(offered_margin)
            if margin <= 0 or margin < 0.5 * gap or offer < 0.33 or offer > 3:
                streak, frustration = streak + points, frustration + points
                if streak >= streak_limit or frustration >= total_limit:
                    break
            else:
                closed = 1 - gap / last_gap if last_gap > 0 else 0.0
                margin, streak = max(margin - min(max(closed * margin, 0.1), 0.2), 0.0), 0.0
                if margin <= offered_margin:
                    return 1.0, offer, rounds, frustration
            last_gap = gap
        return 0.0, 0.0, rounds, frustration

    return run


BARTER = Peer(
    ("deal", "price_ratio", "rounds", "frustration"),
    barter_numbers,
    barter_run,
    only_if={"price_ratio": "deal"},
)
