import type { Placement } from '../../core/session/backend';

/** The order and the splits of the panel's tabs. The editor does not tell them, so they are followed from the start. */
export class PanelLayout {
  /** Session ids. The tabs of one group are side by side. */
  private groups: string[][] = [];

  has(id: string): boolean {
    return this.groups.some((group) => group.includes(id));
  }

  isSplit(id: string): boolean {
    return this.groups.some((group) => group.length > 1 && group.includes(id));
  }

  /** Puts a tab just after `besideId` in its group, or else in a new group at the end, as the editor does. */
  add(id: string, besideId?: string): void {
    this.keepOnly((other) => other !== id);
    const group = this.groups.find((ids) => besideId !== undefined && ids.includes(besideId));
    if (group && besideId) group.splice(group.indexOf(besideId) + 1, 0, id);
    else this.groups.push([id]);
  }

  keepOnly(isInPanel: (id: string) => boolean): void {
    this.groups = this.groups.map((group) => group.filter(isInPanel)).filter((group) => group.length > 0);
  }

  positionOf(id: string): Pick<Placement, 'order' | 'group'> {
    return { order: this.groups.flat().indexOf(id), group: this.groups.find((group) => group.includes(id))?.[0] };
  }
}
