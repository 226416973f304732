/** The tabs that a click on a row has opened. Each is replaced by the next, unless the user has kept it. */
export class Previews<Tab extends { readonly hasOpened: boolean }> {
  private readonly tabs = new Set<Tab>();
  private latest: Tab | undefined;

  constructor(private readonly close: (tab: Tab) => void) {}

  /** `isNew`: the click has made this tab. A click on a tab that was kept does not make it a preview again. */
  handleClick(tab: Tab, isNew: boolean): void {
    if (isNew) this.tabs.add(tab);
    if (this.tabs.has(tab)) this.latest = tab;
    this.closeReplaced();
  }

  keep(tab: Tab): void {
    this.tabs.delete(tab);
  }

  /** The older previews stay until the latest has opened, because the panel closes with its last tab. */
  closeReplaced(): void {
    if (!this.latest?.hasOpened) return;
    for (const tab of this.tabs) {
      if (tab === this.latest) continue;
      this.tabs.delete(tab);
      this.close(tab);
    }
  }
}
