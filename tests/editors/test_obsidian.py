"""The built plugin, as `install obsidian` leaves it, in a mock host against a real daemon."""

import json
import subprocess
from pathlib import Path

import pytest

from shop import SHOP
from stories import PHOTOS
from support import PLUGINS, labels

DECISION = "Decisions/Store orders in PostgreSQL.md"
OVERFLOWING = """[...document.querySelectorAll('.lp-pane, .view-content')]
    .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""


@pytest.fixture
def host(vault):
    if not (PLUGINS / "node_modules").is_dir():
        pytest.skip("run `npm ci` in plugins/")
    vault.write(".settings/app.json", "{}")  # Obsidian's settings folder can have any name
    folder = vault.fill(SHOP).json("install", "obsidian")["path"]
    assert Path(folder) == vault / ".settings/plugins/laplasd"
    command = ["node", Path(__file__).with_name("obsidian_host.cjs"), vault.root, folder]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:

        def run(script):
            print(json.dumps(script), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        try:
            yield run
        finally:
            node.kill()


def test_it_starts_the_daemon_follows_saves_and_survives_a_restart(host, vault):
    host(f"await show('{DECISION}'); (await shown('button', 'Start laplasd')).click()")
    host("await shown('[aria-label=Why]', 'Load test')")
    assert str(vault.root) not in "".join(vault.files().values())

    vault.write("Findings/Load test.md", '---\nbecause: "[[A slow Saturday]]"\n---\n')
    host("await shown('[aria-label=Why]', 'Two shops')")
    vault.write("Findings/Two shops share one stock.md", '---\nbecause: "[[A new lease]]"\n---\n')
    host("await shown('[aria-label=Why]', 'A new lease')")

    vault.text("stop")
    host("await shown('.lp-backup', 'Not running')")
    vault.write("Findings/Two shops share one stock.md", '---\nbecause: "[[While down]]"\n---\n')
    vault.start()
    host("await shown('[aria-label=Why]', 'While down'); await shown('.lp-backup', 'commit')")


def test_rows_and_hits_open_their_lines_and_the_cursor_leads(host, vault):
    vault.start().ask("status")
    opened = host(f"""
        await show('{DECISION}');
        await file('Findings/Load test.md');
        press(await shown('.lp-supersedes'), 'Enter');
        plugin.commands__.get('search').callback();
        const input = await shown('.lp-picker input');
        type(input, 'forty tills');
        await shown('[role=option]', 'Load test');
        press(input, 'Enter');
        return opened;
    """)
    assert opened == [[DECISION, {"line": 5}], ["Findings/Load test.md", {"line": 5}]]
    host(f"""
        const editor = {{ getCursor: () => ({{ line: 11, ch: 9 }}), hasFocus: () => true }};
        editor.getSelection = () => '';
        editor.getLine = () => '😀 the [[Load test]]';
        app.workspace.activeEditor = {{ file: await file('{DECISION}'), editor }};
        document.dispatchEvent(new window.Event('selectionchange'));
        await shown('h3', 'Load test');
    """)


@pytest.mark.parametrize("is_being_edited", [False, True])
def test_a_reason_goes_through_the_app_and_keeps_the_header(host, vault, is_being_edited):
    before = "---\nb:   1 # as typed\nbecause: [[Mina]]\n---\n😀 Text.\n"
    vault.write("Rota.md", before)
    vault.start().ask("status")
    written = host(f"""
        await show('Rota.md');
        const note = await file('Rota.md');
        const editor = {json.dumps(is_being_edited)} && await edit(note);
        (await shown('button', 'Add a reason')).click();
        (await shown('[role=option]', 'because')).click();
        type(await shown('input[placeholder^=because]'), 'load');
        (await shown('[role=option]', 'Load test')).click();
        await until(() => !document.querySelector('.lp-picker'));
        return editor ? editor.getValue() : app.vault.read(note);
    """)
    assert vault.read("Rota.md") == before
    assert written.startswith("---\nb:   1 # as typed\n")
    vault.write("Rota.md", written)
    parents = vault.ask("recall_why", entity="Rota", depth=1)
    assert sorted(labels(parents)) == ["Load test", "Mina"]


def test_a_tick_keeps_what_the_editor_has_not_saved(host, vault):
    vault.write("Rota.md", "- [ ] Sweep\n- [ ] Lock up\n")
    vault.start().ask("status")
    host("""
        await show('Rota.md');
        const editor = await edit(await file('Rota.md'));
        editor.setValue('- [ ] Typed\\n- [ ] Sweep\\n- [ ] Lock up\\n');
        (await shown('.lp-task', 'Lock up')).querySelector('input').click();
        await shown('.lp-task', 'Typed');
        await shown('.lp-done', 'Lock up');
    """)
    assert vault.read("Rota.md") == "- [ ] Typed\n- [ ] Sweep\n- [x] Lock up\n"


def test_it_follows_the_cursor_in_a_pop_out_window(host, vault):
    vault.start().ask("status")
    host(f"""
        await show('{DECISION}');
        const doc = document.implementation.createHTMLDocument();
        app.workspace.trigger('window-open', {{ doc }});
        const editor = {{ getCursor: () => ({{ line: 11, ch: 3 }}), hasFocus: () => true }};
        editor.getSelection = () => '';
        editor.getLine = () => '[[Load test]]';
        app.workspace.activeEditor = {{ file: await file('{DECISION}'), editor }};
        doc.dispatchEvent(new window.Event('selectionchange'));
        await shown('h3', 'Load test');
    """)


def test_selected_words_have_their_trail_in_the_editor_and_in_reading_view(host, vault):
    vault.fill(PHOTOS).start().ask("status")
    opened = host(f"""
        await show('{DECISION}');
        await file('Journal/2025-03-09.md');
        const editor = {{ getCursor: () => ({{ line: 0, ch: 0 }}), hasFocus: () => true }};
        Object.assign(editor, {{ getLine: () => '', getSelection: () => ' Dropbox ' }});
        app.workspace.activeEditor = {{ file: await file('{DECISION}'), editor }};
        document.dispatchEvent(new window.Event('selectionchange'));
        (await shown('.lp-said', 'everyone already')).click();
        const option = await shown('.lp-moment', 'spare disk');
        option.querySelector('[aria-label^=Dismiss]').click();
        await until(() => !option.isConnected);

        editor.hasFocus = () => false;
        const words = document.body.createDiv('markdown-reading-view').createEl('p');
        words.append('outgrew');
        document.getSelection().setBaseAndExtent(words.firstChild, 0, words.firstChild, 7);
        document.dispatchEvent(new window.Event('selectionchange'));
        await shown('h3', 'outgrew');
        return opened;
    """)
    assert opened == [["Journal/2025-03-09.md", {"line": 6}]]
    assert "reject step:" in vault.read("laplas/overrides.md")


def test_the_picker_closes_when_a_hotkey_changes_the_file(host, vault):
    vault.start().ask("status")
    assert host(f"""
        await show('{DECISION}');
        (await shown('button', 'Add a reason')).click();
        const option = await shown('.modal [role=option]', 'because');
        await show('{DECISION}');
        const stayed = option.isConnected;
        await show('Findings/Load test.md');
        return [stayed, option.isConnected];
    """) == [True, False]


def test_what_is_hidden_asks_nothing_and_catches_up_when_it_is_shown(host, vault):
    vault.write("Rota.md", "- [ ] Sweep\n")
    vault.start().ask("status")
    host("""
        await show('Rota.md');
        (await shown('button', 'Today')).click();
        await shown('.lp-overview .lp-task', 'Sweep');
        (await shown('button', 'Note')).click();
        await shown('.lp-pane:not([hidden]) .lp-task', 'Sweep');
    """)
    asked = """
        await new Promise((drawn) => setTimeout(drawn, 100)); // Preact's longest wait for a frame
        const [{ client }, names] = [plugin.host, []];
        const call = client.__proto__.call.bind(client);
        client.call = (name, given) => (names.push(name), call(name, given));
        await client.refresh();
        return names;
    """
    assert {"panel", "recall_open"} & set(host(asked)) == {"panel"}
    host("sidebar.contentEl.hidden = true; sidebar.onResize()")
    assert set(host(asked)) == {"status"}
    vault.write("Rota.md", "- [ ] Mop\n")
    host("""
        sidebar.contentEl.hidden = false;
        sidebar.onResize();
        await shown('.lp-panel .lp-task', 'Mop');
        (await shown('button', 'Today')).click();
        await shown('.lp-overview .lp-task', 'Mop');
    """)


def test_commands_say_what_happened_while_the_sidebar_is_folded_away(host, vault, remote):
    vault.start("--no-sync").call("sync_setup", url=str(remote))
    host(f"""
        await show('{DECISION}');
        await shown('.lp-panel');
        sidebar.contentEl.hidden = true;
        plugin.commands__.get('reason').callback();
        (await shown('[role=option]', 'because')).click();
        type(await shown('input[placeholder^=because]'), 'mina');
        (await shown('[role=option]', 'Mina')).click();
        await shown('.notice', 'Added “because Mina”');
        plugin.commands__.get('sync').callback();
        await shown('.notice', 'Committed and backed up');
    """)
    vault.write("Keys.md", f"ghp_{'aB3dE6gH9jK2' * 3}\n")
    vault.ask("status")
    said = host("""
        document.querySelectorAll('.notice').forEach((each) => each.remove());
        plugin.commands__.get('sync').callback();
        return (await shown('.notice')).textContent;
    """)
    assert said.startswith("Waiting for you. Keys.md")


# Each step leads from the one before to another thing that the plugin can show.
TOUR = {
    "down": f"await show('{DECISION}'); await shown('button', 'Start laplasd')",
    "note": """
        await shown('.lp-trail'); await shown('[aria-label="Similar notes"]');
        (await shown('.lp-version')).open = true;
        await shown('.lp-diff');""",
    "picker": """
        (await shown('button', 'Add a reason')).click();
        await shown('[role=option]', 'because');""",
    "search": """
        (await shown('button', 'Cancel')).click();
        (await shown('button', 'Search')).click();
        type(await shown('.lp-picker input'), 'Why do we store orders in PostgreSQL?');
        await shown('.lp-answer'); await shown('[role=option]');""",
    "today": """
        (await shown('button', 'Today')).click();
        await shown('.lp-overdue'); await shown('[aria-label="Changed lately"]');
        await shown('[aria-label="Latest decisions"]', 'NAS');""",
    "trail": """
        (await shown('.lp-overview .lp-label', 'Dropbox')).click();
        (await shown('.lp-moment', 'spare disk')).querySelector('[aria-label^=Dismiss]').click();
        await shown('.lp-toast', 'Undo');""",
}


def test_axe_finds_nothing_serious_in_the_default_theme(
    host, vault, page, serious_problems, photograph
):
    """The mock app has no layout, so Chromium draws what the plugin has put on its page."""
    vault.fill(PHOTOS).write("Rota.md", "To do.\n")
    sheets = Path(__file__).with_name("obsidian_theme.css"), PLUGINS / "obsidian/bundle/styles.css"
    head = f"<title>Obsidian</title><style>{''.join(each.read_text() for each in sheets)}</style>"
    page.set_viewport_size({"width": 300, "height": 2000})
    for name, step in TOUR.items():
        body = host(f"{step}; return document.body.innerHTML")
        page.set_content(f"<!doctype html><html lang=en>{head}{body}")
        assert serious_problems() == [], name
        assert page.evaluate(OVERFLOWING) == [], name
        photograph(f"obsidian-{name}")
        if name == "down":
            vault.start("--no-sync").commit()
            vault.write("Rota.md", "- [ ] Sweep 📅 2020-01-01\n- [ ] Mop\n- [ ] Lock up\n")
            vault.commit()


def test_completion_code_blocks_and_reading_view(host, vault):
    vault.start().ask("status")
    completed = host("""
        const [suggest] = plugin.editorSuggests__;
        const editor = new (class extends obsidian.Editor {})();
        editor.setValue('[[A]] ->(clo)');
        suggest.context = { ...suggest.onTrigger({ line: 0, ch: 12 }, editor), editor };
        suggest.selectSuggestion((await suggest.getSuggestions(suggest.context))[0]);
        return editor.getValue();
    """)
    assert completed == "[[A]] ->(closes) "

    host("""
        const block = plugin.markdownCodeBlockProcessors__.get('laplas');
        const context = { sourcePath: 'x.md', addChild: (child) => child.load() };
        for (const source of ['type: question', 'why: Store orders in SQLite', 'just words'])
            block(source, document.body.createDiv(), context);
        await shown('td', 'Who runs the backups');
        await shown('.lp-step', 'Keep it to one server');
        await shown('.lp-problem', 'why: NAME');
    """)
    vault.write("New.md", "---\ntype: question\n---\n")
    host("await shown('td', 'New')")

    shown = host("""
        const page = createDiv();
        page.innerHTML = '<blockquote><blockquote><p>status: open</p></blockquote></blockquote>'
            + '<p>A &gt;&gt;by: me <code> &gt;&gt;no: x</code></p>';
        plugin.markdownPostProcessors__[0](page, { getSectionInfo: () => null });
        return page.innerHTML;
    """)
    assert shown == (
        '<p><span class="lp-key">status</span> open</p>'
        '<p>A <span class="lp-key">by</span> me <code> &gt;&gt;no: x</code></p>'
    )


def test_a_conflict_is_settled_only_for_the_words_on_its_card(host, vault, new_vault, remote):
    other = new_vault("laptop")
    vault.write("Plan.md", "Pack.\n\nWe leave on Monday morning.\n")
    for device in (vault, other):
        device.env = {"XDG_DATA_HOME": f"{device.root}-data"}  # which holds the device's id
        device.start("--no-sync").call("sync_setup", url=str(remote))
    vault.write("Plan.md", "Pack.\n\nWe leave on Friday morning.\n")
    other.write("Plan.md", "Pack.\n\nWe leave on Tuesday morning.\n")
    for device in (vault, other, vault):
        device.sync()
    copied = "Friday" if "Tuesday" in vault.read("Plan.md") else "Tuesday"
    choose = "document.querySelectorAll('.lp-warning .lp-choices button')[1].click();"
    host(f"""
        await show('Plan.md');
        await shown('.lp-own', 'Friday');
        window.editor = await edit(await file('Plan.md'));
        window.editor.setValue('Pack.\\n\\nWe leave on Sunday night.\\n');
        {choose}
        await shown('.lp-toast', 'nothing was written');
        await shown('.lp-own', 'Sunday night');
    """)
    assert vault.read("Plan.md") == "Pack.\n\nWe leave on Sunday night.\n"
    host(f"""
        window.editor.setValue('Pack well.\\n\\nWe leave on Sunday night.\\n');
        {choose}
        await shown('.lp-toast', 'You chose');
    """)
    assert vault.read("Plan.md") == f"Pack well.\n\nWe leave on {copied} morning.\n"


def test_a_restore_replaces_only_what_its_preview_showed(host, vault):
    vault.write("Rota.md", "Old.\n")
    vault.start("--no-sync").commit()
    vault.write("Rota.md", "New.\n")
    vault.commit()
    host("""
        await show('Rota.md');
        (await shown('.lp-version summary', 'added')).click();
        (await shown('button', 'Go back to this version')).click();
        await shown('.lp-removed', 'New.');
        (await edit(await file('Rota.md'))).setValue('Typed.\\n');
        (await shown('.lp-actions button', 'Restore')).click();
        await shown('.lp-toast', 'nothing was written');
        await shown('.lp-removed', 'Typed.');
    """)
    assert vault.read("Rota.md") == "Typed.\n"
    host("""
        (await shown('.lp-actions button', 'Restore')).click();
        await shown('.lp-toast', 'Restored');
    """)
    assert vault.read("Rota.md") == "Old.\n"
