"""Notes and questions in other languages than English."""

import pytest

from laplasd_indexer import Index, Settings
from laplasd_indexer.search.forms import forms_of
from laplasd_indexer.search.languages import language_of
from laplasd_indexer.search.vocabulary import subject_words
from support import Memory, labels, view_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("We moved the server because the old one was too slow.", "en"),
        ("Wir haben den Server gewechselt, weil der alte zu langsam war.", "de"),
        ("Cambiamos el servidor porque el viejo era muy lento.", "es"),
        ("Nous avons changé de serveur parce que l'ancien était trop lent.", "fr"),
        ("Мы сменили сервер, потому что старый был медленным.", "ru"),
        ("Ми змінили сервер, бо старий був повільним.", "uk"),
        ("古いnginxが遅いので、サーバーを替えた。", "ja"),
        ("因为旧的太慢，我们换了服务器。", "zh"),
        ("Kubernetes 1.29", None),
        ("", None),
    ],
)
def test_the_language_of_a_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Why did the die break in the war?", "die break war"),
        ("What is my son's sin?", "son sin"),
        ("Warum war die Heizung im Jahr 2020 kaputt?", "Heizung Jahr 2020 kaputt"),
        ("Seit wann ist die Heizung kaputt?", "Heizung kaputt"),
        ("¿Cuándo son las clases sin profesor?", "clases profesor"),
        ("Pourquoi avons-nous vendu l'imprimante ?", "vendu imprimante"),
        ("Почему мы сменили сервер?", "сменили сервер"),
        ("В каком отеле мы жили?", "отеле жили"),
        ("Quand est-ce que j'ai fini Seeing Like a State ?", "fini Seeing Like State"),
        ("Dlaczego nie ma kopii zapasowej?", "kopii zapasowej"),
        ("どうして打ち合わせでRedisをやめたんだっけ？", "打ち合わ Redis"),
        ("りんごの値段は何ですか", "りんご 値段"),
        ("ねこ 写真", "ねこ 写真"),
        ("我们为什么换了服务器？", "换 服务器"),
    ],
)
def test_only_the_stop_words_of_a_questions_own_language_are_dropped(question, subject):
    assert subject_words(question, {"en": 0.4, "de": 0.3, "es": 0.3}) == subject.split()


NOTES = {
    "de.md": "Der Zertifikatsfehler kam von einem alten Proxy, und die Rechnung war nicht bezahlt.",
    "es.md": "Hay que comprimir las imágenes antes de la configuración, porque son muy grandes.",
    "fr.md": "Nous avons vendu les chevaux parce que nous ne pouvons plus les garder.",
    "ru.md": "Эта заметка о том, как мы переехали.",
    "pl.md": "To jest notatka, której jeszcze nie było, ale już jest.",
    "en.md": "The cart was not where we had left it, because they would have moved it.",
}


@pytest.mark.parametrize(
    ("typed", "note", "written"),
    [
        ("Zertifikatsfehlern", "de", "Zertifikatsfehler"),
        ("Rechnungen", "de", "Rechnung"),
        ("comprimen", "es", "comprimir"),
        ("configurar", "es", "configuración"),
        ("cheval", "fr", "chevaux"),
        ("ЗАМЕТКИ", "ru", "заметка"),
        ("notatkami", "pl", "notatka"),
    ],
)
def test_another_form_of_a_word_is_found_and_marked(typed, note, written):
    view = view_of(NOTES)
    (hit,) = view.find(typed).cards
    marked = [hit.snippet[start:end] for start, end in hit.highlights]
    assert (hit.label, hit.matched, marked) == (note, "exact", [written])
    assert labels(view.find(f"line:({typed})")) == [note]
    assert labels(view.find(f"{typed}? unheard", any_word=True)) == [note]


def test_the_form_that_was_typed_comes_first_and_quotes_take_no_other():
    view = view_of({"a.md": "Это моя заметка.", "b.md": "Это мои заметки."})
    assert labels(view.find("заметки")) == ["b", "a"]
    assert labels(view.find('"заметки"')) == ["b"]


def test_a_word_in_a_note_of_another_language_has_its_forms():
    english = NOTES["en.md"] * 3
    view = view_of({**NOTES, "a.md": f"{english} Zertifikatsfehler", "b.md": f"{english} письмами"})
    assert set(labels(view.find("Zertifikatsfehlern"))) == {"a", "de"}
    assert labels(view.find("письмо")) == ["b"]


def test_a_form_goes_with_the_last_note_that_had_it():
    files = {"a.md": "Это моя заметка.", "b.md": "Нет заметкам.", "c.md": "Мои заметки."}
    with Index(Memory(files), Settings()) as index:
        index.reconcile()
        del files["b.md"]  # its terms stay in tantivy's dictionary until a merge
        index.reconcile()
        with index.view() as view:
            assert forms_of("заметки", view.corpus) == ["заметка"]


def test_a_name_in_other_forms_is_a_title_however_many_forms_the_notes_have():
    endings = ["ая", "ой", "ую", "ые", "ых", "ым", "ыми", "ое", "ого", "ому", "ом", "ый"]
    text = " ".join(f"нов{each} красн{each} важн{each}" for each in endings[:-1])
    files = {f"{n}.md": text for n in range(3)} | {"Новый красный важный.md": "Текст."}
    assert labels(view_of(files).find("новая красная важная"))[0] == "Новый красный важный"


def test_an_english_word_gets_no_forms_from_another_language():
    files = {f"{n}.md": NOTES["en.md"] for n in range(3)}
    view = view_of({**files, "es.md": NOTES["es.md"] + " Escribí una carta."})
    assert [hit.matched for hit in view.find("cart").cards if hit.label == "es"] == ["prefix"]


def test_a_compound_that_no_note_has_is_sought_by_its_parts():
    view = view_of({**NOTES, "a.md": "Für die Wohnung gibt es nur noch einen Schlüssel."})
    (hit,) = view.find("Wohnungsschlüssel").cards
    assert (hit.label, hit.matched, len(hit.highlights)) == ("a", "inside", 2)
    assert view.ask("Wo ist der Wohnungsschlüssel?").cards[0].label == "a"


def test_the_vaults_languages_follow_its_notes():
    source = Memory({"a.md": NOTES["de.md"], "b.md": NOTES["es.md"], "c.md": "1.29"})
    with Index(source, Settings()) as index:
        index.reconcile()
        with index.view() as view:
            assert view.languages() == {"de": 0.5, "es": 0.5}
        source.files["b.md"] = NOTES["de.md"]
        index.reconcile()
        with index.view() as view:
            assert (view.languages(), view.find("comprimen").cards) == ({"de": 1}, [])


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("Em que trabalhei em março de 2023?", "pt"),
        ("Where is the café that we liked?", "en"),
        ("nginx timeout", "en"),
    ],
)
def test_a_question_to_an_english_vault_may_be_in_another_language(question, language):
    assert language_of(question, {"en": 1}) == language
