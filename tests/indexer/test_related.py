from laplasd_indexer.questions.related import MAX_MENTIONS, similar, unlinked_mentions
from support import view_of


def mentions(view, entity):
    return [
        (each.path, each.line, each.text[slice(*each.highlights[0])])
        for each in unlinked_mentions(view, entity)
    ]


def test_notes_are_similar_by_their_words_or_by_their_links():
    view = view_of("""
        == Sourdough.md
        Feed the starter with rye flour, and let the dough ferment overnight. [[Oven]]
        == Baguette.md
        A wetter dough, white flour, and a long ferment.
        == Pottery.md
        Glaze, then [[Kiln]] or [[Oven]].
        == Taxes.md
        Receipts go in a shoebox.
    """)
    found = {card.label: card.shared for card in similar(view, "Sourdough", 8)}
    assert found == {"Baguette": [], "Pottery": ["Oven"]}
    assert len(similar(view, "Sourdough", 1)) == 1


def test_text_without_spaces_is_compared_too():
    view = view_of("== 一.md\n同步保险库的设置\n== 二.md\n如何同步\n== 三.md\n今天下雨\n")
    assert [card.label for card in similar(view, "一", 8)] == ["二"]


def test_a_mention_is_a_whole_name_or_alias_in_prose():
    view = view_of("""
        == Night train.md
        ---
        aliases: [Sleeper]
        ---
        The night train leaves at nine.
        == Plan.md
        ---
        topic: night train
        ---
        Take the NIGHT  train, or else.
        [[Night train]], [[Other|night train]], [night train](https://example.org/sleeper) #sleeper
        `night train` and sleepers and https://example.org/sleeper
        🚆 A sleeper has beds.
    """)
    assert mentions(view, "Night train") == [
        ("Plan.md", 4, "NIGHT  train"),
        ("Plan.md", 7, "sleeper"),
    ]


def test_names_with_marks_and_in_other_scripts_are_mentioned():
    view = view_of("""
        == C++ (old).md
        == 保险库.md
        == Log.md
        We left C++ (old) behind. [[Nobody "yet"]]
        打开保险库的设置
        Ask nobody "yet".
    """)
    assert mentions(view, "C++ (old)") == [("Log.md", 1, "C++ (old)")]
    assert mentions(view, "保险库") == [("Log.md", 2, "保险库")]
    assert mentions(view, 'Nobody "yet"') == [("Log.md", 3, 'nobody "yet"')]


def test_mentions_are_bounded_in_number_and_length():
    view = view_of({"Ferry.md": "", "Log.md": f"{'word ' * 500}ferry{' word' * 500}\n" * 80})
    found = unlinked_mentions(view, "Ferry")
    assert len(found) == MAX_MENTIONS
    assert len(found[0].text) < 220


def test_an_empty_note_with_a_short_name_has_nothing_related(vault):
    vault.fill("== 1.md\n== Other.md\n1 thing\n")
    answer = vault.json("call", "related", '{"entity": "1"}')
    assert (answer["cards"], answer["unlinked"]) == ([], [])
