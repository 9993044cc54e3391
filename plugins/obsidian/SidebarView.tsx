import { ItemView, type WorkspaceLeaf } from "obsidian";

import { type Host, mount } from "../shared/host";
import { Sidebar, type SidebarState } from "../shared/views/Sidebar";

export const VIEW_TYPE = "laplasd";
export const ICON = "git-fork";

export class SidebarView extends ItemView {
  constructor(
    leaf: WorkspaceLeaf,
    private readonly host: Host,
    private readonly state: SidebarState,
  ) {
    super(leaf);
  }

  getViewType() {
    return VIEW_TYPE;
  }

  getDisplayText() {
    return "Why";
  }

  override getIcon() {
    return ICON;
  }

  override async onOpen() {
    this.register(mount(this.contentEl, this.host, <Sidebar state={this.state} />));
  }

  /** Obsidian also calls this when the view is folded away, or shown again. */
  override onResize() {
    const isHidden = !this.contentEl.isShown();
    mount(this.contentEl, this.host, <Sidebar state={this.state} isHidden={isHidden} />);
  }
}
