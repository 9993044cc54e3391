"""A block's text, parent and place merge on their own. `|` stands for a line break."""

import pytest

from merge_model import fault
from structured_notes import merge_note

BOARD = "## Doing||{}## Done||- [x] shop|{}|%% kanban:settings|%%|"
DAY = "---|mood:{}|sleep:{}|---|## Habits|- [{}] stretch|- [ ] read|## Log|- weather:{}|"


def merged(*sides, newline="\n"):
    text, has_conflict = merge_note(*(side.replace("|", newline).encode() for side in sides))
    return text.decode().replace(newline, "|"), has_conflict


def day(mood="", sleep="", box=" ", weather=""):
    return DAY.format(mood, sleep, box, weather)


def test_two_edits_merge_as_if_they_were_made_in_turn():
    assert [found for seed in range(400) if (found := fault(seed))] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("base", "one", "other", "expected"),
    [
        pytest.param(
            BOARD.format("- [ ] paint||", ""),
            BOARD.format("- [ ] paint|- [ ] sand||", ""),
            BOARD.format("", "- [ ] paint|"),
            BOARD.format("- [ ] sand||", "- [ ] paint|"),
            id="a new card stays in its lane",
        ),
        pytest.param(
            BOARD.format("- [ ] paint||", ""),
            BOARD.format("- [ ] paint the hall blue||", ""),
            BOARD.format("", "- [ ] paint|"),
            BOARD.format("", "- [ ] paint the hall blue|"),
            id="a card that was moved and reworded is one card",
        ),
        pytest.param(
            BOARD.format("- [ ] paint||", ""),
            BOARD.format("- [ ] paint the hall blue||", ""),
            BOARD.format("", "- [x] paint|"),
            BOARD.format("", "- [x] paint the hall blue|"),
            id="also if it was ticked on the way",
        ),
        pytest.param(
            BOARD.format("- [ ] paint|- [ ] sand||", ""),
            BOARD.format("- [ ] sand||", "- [ ] paint the hall blue|"),
            BOARD.format("- [x] paint|- [ ] sand||", ""),
            BOARD.format("- [ ] sand||", "- [x] paint the hall blue|"),
            id="or if one side did both",
        ),
        ("", day(), day(box="x"), day(box="x")),
        ("", day(mood=" calm"), day(sleep=" 7"), day(mood=" calm", sleep=" 7")),
        ("", day(weather=" rain"), day(box="x"), day(weather=" rain", box="x")),
        ("", "mood:: calm|sleep::|", "mood::|sleep:: 7|", "mood:: calm|sleep:: 7|"),
        ("", "mood: calm|sleep:|", "mood:|sleep: 7|", "mood: calm|sleep: 7|"),
        ("", "- TODO run|- x|", "- DONE run|- x|", "- DONE run|- x|"),
        ("", "- [ ] run|", "- [x] run ✅ 2026-03-01|", "- [x] run ✅ 2026-03-01|"),
        ("", "- [ ] Ann: ring|", "- [x] Ann: ring|", "- [x] Ann: ring|"),
        ("- a|\t- b|- c|", "- a|- c|\t- b|", "- c|", "- c|\t- b|"),
        ("See [a](x.md) now.", "Read [a](x.md) now.", "See [a](y.md) now.", "Read [a](y.md) now."),
        ("Don't go far.", "Don’t go far.", "Don't go out.", "Don’t go out."),
        ("Teh cat sat.", "The cat sat.", "The cat slept.", "The cat slept."),
    ],
)
def test_edits_that_commute_merge_either_way_round(base, one, other, expected, newline):
    assert merged(base, one, other, newline=newline) == (expected, False)
    assert merged(base, other, one, newline=newline) == (expected, False)


@pytest.mark.parametrize(
    ("base", "one", "other"),
    [
        ("", day(mood=" calm"), day(mood=" cross")),
        ("", day(box="x"), day(box="-")),
        ("- [ ] ring the bank|", "- [x] ring the bank|", "- [ ] buy some milk|"),
        ("Meet at six.", "Meet at seven.", "Meet at half past seven."),
        ("Pay 1,200 now.", "Pay 1,300 now.", "Pay 2,300 now."),
        ("- a|- b|", "- a|\t- b|", "- b|\t- a|"),
    ],
)
def test_what_is_in_doubt_is_a_conflict(base, one, other):
    assert merged(base, one, other) == (one, True)
    assert merged(base, other, one) == (other, True)


def table(*rows):
    """Each row is given as its cells, with commas between them."""
    head, *rest = (f"| {row.replace(',', ' | ')} |\n" for row in rows)
    return head + "|---" * len(rows[0].split(",")) + "|\n" + "".join(rest)


def merged_text(*sides, newline="\n"):
    text, has_conflict = merge_note(*(side.replace("\n", newline).encode() for side in sides))
    return text.decode().replace(newline, "\n"), has_conflict


STOCK = ("Name,Qty", "Bolts,4", "Nuts,9")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("at", [1, 2, 3])
@pytest.mark.parametrize(
    ("changed", "row"),
    [
        (("Name,Price,Qty", "Bolts,2,4", "Nuts,1,9"), r"[[Pins\|pins]],,30"),
        (("Bin,Name,Qty", "A,Bolts,4", "B,Nuts,9"), r",[[Pins\|pins]],30"),
        (("Qty,Name", "4,Bolts", "9,Nuts"), r"30,[[Pins\|pins]]"),
        (("Name,Qty,Price", "Bolts,4,2", "Nuts,9,1"), r"[[Pins\|pins]],30"),
        (("Name,Count", "Bolts,4", "Nuts,9"), r"[[Pins\|pins]],30"),
    ],
)
def test_a_new_row_is_fitted_to_new_columns(changed, row, at, newline):
    base, one = table(*STOCK), table(*changed)
    other = table(*STOCK[:at], r"[[Pins\|pins]],30", *STOCK[at:])
    expected = table(*changed[:at], row, *changed[at:])
    assert merged_text(base, one, other, newline=newline) == (expected, False)
    assert merged_text(base, other, one, newline=newline) == (expected, False)


def test_a_row_that_both_added_under_different_columns_is_one_row():
    one = table("Name,Price,Qty", "Bolts,2,4", "Nuts,1,9", "Pins,,30")
    base, other = table(*STOCK), table(*STOCK, "Pins,30")
    assert merged_text(base, one, other) == merged_text(base, other, one) == (one, False)


@pytest.mark.parametrize(
    "changed", [("Name", "Bolts", "Nuts"), ("Name,Price,Count", "Bolts,2,4", "Nuts,1,9")]
)
def test_a_new_cell_without_a_column_is_a_conflict(changed):
    base, one, other = table(*STOCK), table(*changed), table(*STOCK, "Pins,30")
    assert merged_text(base, one, other) == (one, True)
    assert merged_text(base, other, one) == (table(*changed, "Pins,30"), True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("bullet", ["- ", "- [ ] ", "1. "])
def test_a_template_that_both_filled_has_one_table_and_no_spare_bullet(bullet, newline):
    def note(*rows, mood="", sleep="", morning="", evening="", habit="- [ ] Read\n"):
        return (
            f"---\nmood: {mood}\nsleep: {sleep}\n---\n## Habits\n- [ ] Run\n{habit}\n"
            f"## Morning\n{bullet}{morning}\n\n## Noon\n{bullet}\n\n"
            f"## Evening\n{bullet}{evening}\n\n## Spend\n{table('What,Eur', *rows)}"
        )

    early, late = {"mood": "good", "morning": "Swam"}, {"sleep": "7", "evening": "Cooked"}
    one, other = note("Tea,3", habit="", **early), note("Bus,2", **late)
    for sides, rows in (((one, other), ("Bus,2", "Tea,3")), ((other, one), ("Tea,3", "Bus,2"))):
        assert merged_text("", *sides, newline=newline) == (note(*rows, **early, **late), False)


def test_tables_under_different_captions_stay_apart_in_a_new_note():
    march, april = (f"{name}\n\n{table('What,Eur', f'{name},1')}" for name in ("March", "April"))
    assert merged_text("", march, april) == (f"{april}\n{march}", False)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_task_moved_into_an_emptied_section_follows_its_heading_closely(newline):
    week = "## Mon||### Home|{}|## Tue||### Home|{}|## Wed||### Home|- [ ] cook|"
    wash, ring, dust = "- [ ] wash|", "- [ ] ring the bank|", "- [ ] dust|"
    base, expected = week.format(wash + ring, dust), week.format(wash, ring)
    one, other = week.format(wash, dust + ring), week.format(wash + ring, "")
    assert merged(base, one, other, newline=newline) == (expected, False)
    assert merged(base, other, one, newline=newline) == (expected, False)


@pytest.mark.parametrize(
    ("base", "one", "other", "expected"),
    [
        ("1. mix|", "1. mix|2. bake|", "1. mix|2. rest|", "1. mix|2. rest|3. bake|"),
        ("1. mix|2. rest|", "1. rest|", "1. mix|2. rest|3. bake|", "1. rest|2. bake|"),
        ("1. mix|", "1. mix|1. bake|", "1. mix|1. rest|", "1. mix|1. rest|1. bake|"),
        (
            "1. mix|\t1. flour|2. rest|",
            "1. mix|\t1. flour|\t2. salt|2. rest|",
            "1. mix|\t1. flour|\t2. milk|2. rest|",
            "1. mix|\t1. flour|\t2. milk|\t3. salt|2. rest|",
        ),
    ],
)
def test_a_list_that_counted_through_still_does(base, one, other, expected):
    assert merged(base, one, other) == (expected, False)


@pytest.mark.parametrize("date", ["✅ 2027-01-02", "[completion:: 2027-01-02]"])
def test_a_done_date_merges_with_new_words_as_the_tick_does(date):
    sides = "- [ ] pay the rent|", f"- [x] pay the rent {date}|", "- [ ] pay the flat's rent|"
    assert merged(*sides) == (f"- [x] pay the flat's rent {date}|", False)


def test_an_item_that_another_day_repeats_is_followed_through_a_move():
    week = "## Mon|{}- [ ] Email||## Tue|- [ ] Dentist|{}|## Wed|- [ ] Gym|"
    gym, packed = "- [ ] Gym|", "- [ ] Gym|\t- towel|"
    sides = week.format(gym, ""), week.format("", gym), week.format(packed, "")
    assert merged(*sides) == (week.format("", packed), False)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Rice | 4 | 1", "Rice | 1 | 9", "Rice | 4 | 9"),
        ("Brown Rice | 1 | 1", "Rice | 1 | 9", "Brown Rice | 1 | 9"),
        ("Beans | 1 | 1", "Rice | 1 | 9", None),
        ("Rice | 4 | 1", "Rice | 5 | 1", None),
    ],
)
def test_the_cells_of_a_row_merge_on_their_own(one, other, expected):
    table = "| Food | Bags | Price |\n|---|---|---|\n| {} |\n"
    text, has_conflict = merge_note(
        *(table.format(r).encode() for r in ("Rice | 1 | 1", one, other))
    )
    assert (text.decode(), has_conflict) == (table.format(expected or one), not expected)


def test_empty_lanes_that_were_renamed_together_keep_their_order():
    board = "## To do|{}|## {}||## {}|{}|## Done|"
    card = "- [ ] paint|"
    base, moved = (
        board.format(card, "Doing", "Review", ""),
        board.format("", "Doing", "Review", card),
    )
    renamed = board.format(card, "Active", "To check", "")
    assert merged(base, renamed, moved) == (board.format("", "Active", "To check", card), False)


def test_a_tick_holds_for_a_task_that_keeps_its_label():
    sides = "- [ ] Icons: Tela Circle|", "- [x] Icons: Tela Circle|", "- [ ] Icons: Adwaita|"
    assert merged(*sides) == ("- [x] Icons: Adwaita|", False)
