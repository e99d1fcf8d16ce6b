from pursefold.domain.envelopes import Envelope, History, Mode, figures_for

FOOD, PAY, TIPS = Envelope("food"), Envelope("pay", income=True), Envelope("tips", income=True, counted=False)


def test_overspending_comes_off_the_next_month_once():
    history = History([FOOD, PAY], budgeted={"2026-01": {"food": 100}}, spent={"2026-01": {"food": -130, "pay": 500}})
    january, february, far = (figures_for(month, history, Mode.ENVELOPE) for month in ("2026-01", "2026-02", "2200-12"))
    assert (january.to_budget, january.balances) == (400, {"food": -30})
    assert (february.to_budget, february.last_month_overspent, february.balances) == (370, -30, {"food": 0})
    assert (far.to_budget, far.last_month_overspent) == (370, 0)


def test_carry_over_keeps_overspending_until_the_month_after_it_is_switched_off():
    switches = {"2026-01": {"food": True}, "2026-06": {"food": False}}
    history = History([FOOD], spent={"2026-01": {"food": -30}}, carryover_switches=switches)
    june, july = (figures_for(month, history, Mode.ENVELOPE) for month in ("2026-06", "2026-07"))
    assert (june.balances, june.to_budget, july.balances, july.to_budget) == ({"food": -30}, 0, {"food": 0}, -30)


def test_a_stored_hold_replaces_the_automatic_one():
    spent = {"2026-01": {"pay": 500}, "2026-02": {"pay": 700}}
    history = History([PAY], spent=spent, carryover_switches={"2026-01": {"pay": True}}, holds={"2026-02": 50})
    found = [figures_for(month, history, Mode.ENVELOPE) for month in ("2026-01", "2026-02", "2026-03")]
    assert [(month.held, month.to_budget) for month in found] == [(500, 0), (50, 1150), (0, 1200)]


def test_income_that_is_not_counted_never_reaches_to_budget():
    figures = figures_for("2026-01", History([PAY, TIPS], spent={"2026-01": {"pay": 500, "tips": 40}}), Mode.ENVELOPE)
    assert (figures.income, figures.to_budget) == (500, 500)


def test_a_tracking_budget_starts_each_month_afresh_unless_it_carries_over():
    history = History(
        [FOOD, Envelope("fun"), PAY],
        budgeted={"2026-01": {"food": 100, "fun": 20, "pay": 600}},
        spent={"2026-01": {"food": -60, "pay": 500}},
        carryover_switches={"2026-01": {"fun": True}},
    )
    assert figures_for("2026-01", history, Mode.TRACKING).balances == {"food": 40, "fun": 20, "pay": 100}
    assert figures_for("2026-05", history, Mode.TRACKING).balances == {"food": 0, "fun": 20, "pay": 0}
