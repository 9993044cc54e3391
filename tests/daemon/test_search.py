"""Search through a real daemon: PDFs, tables, and a large vault."""

import csv
import io
import os

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


def pdf(*pages):
    with PdfPages(data := io.BytesIO()) as document:
        for text in pages:
            (figure := Figure()).text(0.1, 0.5, text)
            document.savefig(figure)
    return data.getvalue()


def test_pdf_text_is_found_with_its_page(vault):
    vault.write("Papers/Seals.pdf", pdf("An opening", "The walrus has tusks"))
    vault.write("broken.pdf", b"%PDF-1.4 and no more")
    vault.start().call("index")
    (hit,) = vault.ask("find", query="walrus")["cards"]
    assert (hit["found_in"], hit["page"], hit["snippet"]) == (
        "Papers/Seals.pdf",
        2,
        "The walrus has tusks",
    )
    assert "Damaged" in vault.unindexed()["broken.pdf"]

    with vault.client() as client:  # this time nobody asks for it to be read
        client.call("subscribe")
        vault.write("Papers/Seals.pdf", pdf("A narwhal"))
        while not vault.found("narwhal"):
            client.receive()
    assert vault.found("walrus") == []
    vault.stop()
    assert "Seals.pdf, page 1" in vault.text("find", "narwhal")


def test_match_prints_a_table_or_csv_whose_cells_stay_text(vault):
    vault.fill("""
        == Dune.md
        ---
        rating: 10
        note: "=1+1, really"
        ---
        == Emma.md
        ---
        rating: 9
        ---
        - [ ] return it
    """)
    table = vault.text("match", "--where", "rating>8", "--sort", "rating").splitlines()
    assert [line.split()[:2] for line in table[1:]] == [["Emma", "9"], ["Dune", "10"]]
    rows = list(csv.reader(io.StringIO(vault.text("match", "--csv", "--columns", "Note"))))
    assert rows[:2] == [["label", "Note", "path"], ["Dune", "'=1+1, really", "Dune.md"]]
    assert "return it" in vault.text("match", "--tasks", "open")


def test_a_large_vault_answers_while_indexing_and_restarts_without_parsing_again(vault):
    for number in range(40_000):
        vault.write(f"{number % 200}/{number}.md", f"walrus {number}")
    vault.write("sketch.excalidraw.md", "x" * 30_000_000)
    gate = vault.root.parent / "gate"
    os.mkfifo(gate)
    hold_up = f"""
from laplasd.daemon.live_vault import LiveVault
LiveVault.report_progress = lambda self, done, total: done == 600 and open({str(gate)!r}).read()
"""
    vault.run("pause")  # committing these is not what is tested
    vault.start(prelude=hold_up)
    with gate.open("w"):
        early = vault.call("find", query="walrus")
    assert (early["ready"], len(early["cards"])) == (False, 10)
    assert "Larger than" in vault.unindexed()["sketch.excalidraw.md"]
    vault.stop()

    for number in range(3):
        vault.write(f"{number}/{number}.md", "narwhal")
    vault.start()
    assert len(vault.found("narwhal")) == 3
    assert vault.call("ping")["indexing"]["parsed"] == 3
