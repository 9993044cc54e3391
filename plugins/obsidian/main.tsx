/** The Obsidian plugin's entry point. It adds the sidebar, the commands and the status item. */
import {
  debounce,
  type FileSystemAdapter,
  Keymap,
  MarkdownRenderChild,
  Modal,
  Notice,
  parseYaml,
  Plugin,
  TextFileView,
  type TFile,
} from "obsidian";
import type { ComponentChildren } from "preact";

import type { Subject } from "../shared/api";
import { summarizeBackup } from "../shared/backup";
import { Client } from "../shared/client";
import { type Host, mount, type Target } from "../shared/host";
import { asFailure, Failure } from "../shared/rpc";
import { AddReason } from "../shared/views/AddReason";
import { Backup } from "../shared/views/Backup";
import { LiveBlock } from "../shared/views/LiveBlock";
import { Problem } from "../shared/views/parts";
import { StandaloneSearch } from "../shared/views/Search";
import { SidebarState, underCursor } from "../shared/views/Sidebar";
import { toast } from "../shared/writes";
import { KeySuggest } from "./completion";
import { connect, start } from "./daemon";
import { showFields } from "./reading";
import { writeReason } from "./reasons";
import { ICON, SidebarView, VIEW_TYPE } from "./SidebarView";

const CURSOR_REST_MS = 150;

export default class Laplasd extends Plugin {
  private readonly sidebar = new SidebarState();
  private host!: Host;

  override onload() {
    const vault = (this.app.vault.adapter as FileSystemAdapter).getBasePath();
    const client = new Client(() => connect(vault));
    const host = (this.host = {
      client,
      open: (target, event) => void this.open(target, event),
      pickReason: (entity) => this.dialog((close) => <AddReason entity={entity} onDone={close} />),
      writeReason: (reason, path) => writeReason(this.app, client, reason, this.file(path)),
      startDaemon: () => start(vault),
      save: () => this.saveAll(),
    } satisfies Host);
    this.register(() => client.close());

    this.registerView(VIEW_TYPE, (leaf) => new SidebarView(leaf, host, this.sidebar));
    this.addRibbonIcon(ICON, "Show why", () => this.reveal());
    this.registerEditorSuggest(new KeySuggest(this.app, client));
    this.registerMarkdownPostProcessor(showFields);
    this.registerMarkdownCodeBlockProcessor("laplas", (source, element, context) => {
      const block = new MarkdownRenderChild(element);
      const view = liveBlock(source, context.sourcePath);
      block.onload = () => block.register(mount(element, host, view));
      context.addChild(block);
    });
    this.addStatus();
    this.addCommands();
    this.followEditor();
    this.register(toast.subscribe((said) => said && !isSidebarShown() && new Notice(said.text)));
  }

  override onUserEnable() {
    void this.reveal();
  }

  private addStatus() {
    const item = this.addStatusBarItem();
    item.addClass("mod-clickable");
    this.register(mount(item, this.host, <Backup isBrief />));
    this.registerDomEvent(item, "click", () => this.reveal());
  }

  private addCommands() {
    const add = (id: string, name: string, act: () => Promise<void>) => {
      const callback = () => act().catch((error) => new Notice(asFailure(error).message));
      this.addCommand({ id, name, callback });
    };
    add("why", "Show why", () => this.reveal());
    add("search", "Search or ask", async () => this.dialog(() => <StandaloneSearch />));
    add("sync", "Commit and sync now", () => this.sync());
    add("reason", "Add a reason", () => this.pickReasonForOpenNote());
  }

  private followEditor() {
    const { workspace, vault } = this.app;
    const follow = () => this.sidebar.follow(this.subject());
    const followSoon = debounce(follow, CURSOR_REST_MS, true);
    // A click in the sidebar moves the selection too, and must not change what it shows.
    const onSelect = () =>
      (workspace.activeEditor?.editor?.hasFocus() || selectionInReadingView()) && followSoon();
    const watchCursorIn = (page: Document) =>
      this.registerDomEvent(page, "selectionchange", onSelect);
    this.registerEvent(workspace.on("file-open", follow));
    this.registerEvent(vault.on("rename", follow));
    // Each pop-out window has a document of its own.
    this.registerEvent(workspace.on("window-open", ({ doc }) => watchCursorIn(doc)));
    watchCursorIn(activeDocument);
    workspace.onLayoutReady(() => {
      workspace.iterateAllLeaves(({ view }) => view && watchCursorIn(view.containerEl.doc));
      follow();
    });
  }

  private subject(): Subject | null {
    const { workspace } = this.app;
    const [file, editing] = [workspace.getActiveFile(), workspace.activeEditor];
    if (!file) return null;
    const editor = editing?.file === file ? editing.editor : undefined;
    const { line, ch } = editor?.getCursor() ?? { line: 0, ch: 0 };
    const selected = selectionInReadingView()?.toString() ?? editor?.getSelection() ?? "";
    return { path: file.path, ...underCursor(selected, editor?.getLine(line), ch, line + 1) };
  }

  private async reveal() {
    const leaf = await this.app.workspace.ensureSideLeaf(VIEW_TYPE, "right", {
      active: true,
      reveal: true,
    });
    leaf.view?.containerEl.querySelector<HTMLElement>(".lp-jump")?.focus();
  }

  /** Obsidian gives paths in Unicode's composed form (NFC), whatever form they have on disk. */
  private file(path?: string | null): TFile | null {
    const { vault } = this.app;
    return path ? (vault.getFileByPath(path) ?? vault.getFileByPath(path.normalize())) : null;
  }

  private async open(target: Target, event?: MouseEvent | KeyboardEvent) {
    const { path, line, page, label, trailOf } = target;
    if (trailOf) return (this.sidebar.showTrail(trailOf), this.reveal());
    const file = this.file(path);
    if (!file)
      return void new Notice(
        path ? `Obsidian does not show ${path}.` : `“${label}” has no note yet.`,
      );
    const eState = page ? { subpath: `#page=${page}` } : line && line > 1 ? { line: line - 1 } : {};
    await this.app.workspace.getLeaf(Keymap.isModEvent(event)).openFile(file, { eState });
  }

  /** Shows a view in a dialog, until it opens something or a hotkey changes the file behind it. */
  private dialog(view: (close: () => void) => ComponentChildren) {
    const { workspace } = this.app;
    const [modal, behind] = [new Modal(this.app), workspace.getActiveFile()];
    const close = () => modal.close();
    const open: Host["open"] = (target, event) => (close(), this.host.open(target, event));
    const leaving = workspace.on("file-open", (file) => file === behind || close());
    modal.open();
    const unmount = mount(modal.contentEl, { ...this.host, open }, view(close));
    modal.onClose = () => (workspace.offref(leaving), unmount());
  }

  private async pickReasonForOpenNote() {
    const path = this.app.workspace.getActiveFile()?.path;
    const found = path ? await this.host.client.call("panel", { path, limit: 1 }) : null;
    if (found?.panel) this.host.pickReason(found.panel.entity);
    else new Notice(found?.reason ?? "Open a note first.");
  }

  /** A canvas and a Kanban board hold unsaved text as a note's editor does. */
  private async saveAll() {
    const saves: Promise<void>[] = [];
    this.app.workspace.iterateAllLeaves(({ view }) => {
      if (view instanceof TextFileView) saves.push(view.save());
    });
    await Promise.all(saves);
  }

  private async sync() {
    const { client } = this.host;
    await this.saveAll();
    await client.call("commit", {});
    const sync = await client.call("sync", {});
    // A sync can go well and still leave out what is held, too large or in conflict.
    const status = { ...(await client.call("status", {})), sync };
    const { text, detail = "" } = summarizeBackup({ state: "up" }, status);
    new Notice(`${text}. ${detail}`.trim());
    await client.refresh();
  }
}

function isSidebarShown(): boolean {
  return Boolean(activeDocument.querySelector<HTMLElement>(".lp-sidebar")?.isShown());
}

/** Gives the selection if it lies in a note that is being read, where no editor has the focus. */
function selectionInReadingView(): Selection | null {
  const selection = activeDocument.getSelection();
  const within = selection?.anchorNode?.parentElement;
  return within?.closest(".markdown-reading-view") && !within.closest(".laplas") ? selection : null;
}

function liveBlock(source: string, path: string) {
  try {
    const options: unknown = parseYaml(source);
    if (options?.constructor === Object)
      return <LiveBlock options={options as Record<string, unknown>} path={path} />;
    throw new Failure("invalid", "Write `why: NAME`, or lines such as `type: decision`.");
  } catch (error) {
    return <Problem failure={asFailure(error)} />;
  }
}
