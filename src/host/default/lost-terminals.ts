// When the default profile is an extension's, the editor (1.96 to 1.139) hands it every request for a terminal that
// names no executable. After a reload, that includes its own requests to reattach the built-in terminals, whose
// processes are then left with no tab. Its "Attach to Session" is diverted in the same way, so bringing them back takes
// a change of the setting. That is the user's to decide.

import * as vscode from 'vscode';
import { type BuiltInTerminals, builtInTerminals, pidOf } from '../editor/built-in-terminals';
import { roundTrip } from '../editor/round-trip';
import { messageOf } from '../errors';
import { SECTION } from '../ids';
import { inBackground } from '../log';
import { isDefaultProfile } from './profile';
import { isSetInWorkspace, PROFILE_SETTING, withoutDefaultProfile } from './profile-setting';

/** A first request that comes later than this after activation is the user's. */
const STARTING_MS = 30_000;
/** The editor may take 4 s to find that a terminal has no window, before it asks for the first. */
const FIRST_REQUEST_MS = 8000;
/** Its requests for the others each follow within this long. */
const FOLLOWING_MS = 3000;
/** The editor ends a lost terminal without telling anyone, so the offer is checked this often while it is shown. */
const CHECK_MS = 1000;
const OFFER_COMMAND = `${SECTION}.offerLostTerminals`;

/** Declines the editor's requests for the built-in terminals that it has lost, and offers to bring those back. */
export class LostTerminals implements vscode.Disposable {
  /**
   * Resolves once those requests have been declined. After each, the editor moves the focus to the panel's last tab,
   * out of whatever the user is typing in, so the panel should have none until then.
   */
  readonly declined: Promise<void>;
  private resolveDeclined = (): void => undefined;
  private readonly pids: Promise<number[]>;
  private requests = 0;
  private deadline = performance.now() + STARTING_MS;
  private timer: NodeJS.Timeout | undefined;
  /** A notification hides itself, so the offer also stays in the status bar for as long as it holds. */
  private readonly item = vscode.window.createStatusBarItem('lostTerminals', vscode.StatusBarAlignment.Left);
  private readonly command = vscode.commands.registerCommand(OFFER_COMMAND, () => this.offerToBringBack());
  private checkTimer: NodeJS.Timeout | undefined;

  /** `wasDefault`: our profile was the default as the window loaded. If not, nothing is lost. */
  constructor(
    private readonly builtIns: BuiltInTerminals,
    private readonly context: vscode.ExtensionContext,
    wasDefault: boolean,
  ) {
    this.pids = wasDefault ? withoutTabs(builtIns.survivors()) : Promise.resolve([]);
    this.declined = new Promise((resolve) => (this.resolveDeclined = resolve));
    inBackground(
      this.pids.then((pids) => (pids.length > 0 ? this.waitAtMost(FIRST_REQUEST_MS) : this.resolveDeclined())),
    );
    this.item.name = vscode.l10n.t('Lost Built-in Terminals');
    this.item.command = OFFER_COMMAND;
    this.item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
    this.updateItem();
  }

  dispose(): void {
    clearTimeout(this.checkTimer);
    this.item.dispose();
    this.command.dispose();
  }

  /** Whether a request to the profile was meant for a built-in terminal. The editor makes one for each. */
  async takeRequest(): Promise<boolean> {
    const isInTime = performance.now() < this.deadline;
    // By now the editor has reported any terminal that it did bring back.
    const pids = await withoutTabs(await this.pids);
    if (!isInTime || this.requests >= pids.length) return false;
    if (this.requests++ === 0) {
      this.builtIns.keepOnRecord(pids);
      this.updateItem();
      inBackground(this.offerToBringBack());
    }
    this.deadline = performance.now() + FOLLOWING_MS;
    this.waitAtMost(this.requests < pids.length ? FOLLOWING_MS : 0);
    return true;
  }

  /** Resolves `declined` after this long, and once the editor has had the last answer. */
  private waitAtMost(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => inBackground(roundTrip().finally(this.resolveDeclined)), ms);
  }

  private updateItem(): void {
    clearTimeout(this.checkTimer);
    const count = this.builtIns.recoverable().length;
    if (count === 0) return this.item.hide();
    const text =
      count === 1 ? vscode.l10n.t('Bring back 1 lost terminal') : vscode.l10n.t('Bring back {0} lost terminals', count);
    this.item.text = `$(warning) ${text}`;
    this.item.tooltip = describeLoss(count);
    this.item.show();
    this.checkTimer = setTimeout(() => this.updateItem(), CHECK_MS);
  }

  private async offerToBringBack(): Promise<void> {
    const count = this.builtIns.recoverable().length;
    if (count === 0) return;
    if (!isDefaultProfile()) return this.chooseEach();
    const loss = describeLoss(count);
    const remedy = isSetInWorkspace()
      ? vscode.l10n.t(
          'Bring Back unsets {0} in the workspace settings while you choose them from a list, then sets it again.',
          PROFILE_SETTING,
        )
      : vscode.l10n.t(
          'Bring Back unsets {0} in your user settings while you choose them from a list, then sets it again.',
          PROFILE_SETTING,
        );
    if (await vscode.window.showWarningMessage(`${loss} ${remedy}`, vscode.l10n.t('Bring Back')))
      await this.bringBack();
  }

  private async countLost(): Promise<number> {
    return (await withoutTabs(this.builtIns.recoverable())).length;
  }

  private async chooseEach(): Promise<void> {
    while ((await attachToSession()) && (await this.countLost()) > 0);
  }

  private async bringBack(): Promise<void> {
    if ((await this.countLost()) === 0) {
      return void vscode.window.showInformationMessage(
        vscode.l10n.t('Those terminals have ended, or have tabs again.'),
      );
    }
    try {
      await withoutDefaultProfile(this.context, () => this.chooseEach());
    } catch (error) {
      const message = vscode.l10n.t(
        'The built-in terminals cannot be brought back, because {0} could not be unset. {1}',
        PROFILE_SETTING,
        messageOf(error),
      );
      if (await vscode.window.showErrorMessage(message, vscode.l10n.t('Try Again'))) await this.bringBack();
    }
  }
}

function describeLoss(count: number): string {
  return vscode.l10n.t(
    'Built-in terminals that lost their tabs in a reload: {0}. The editor does not restore them while Operator Terminal is the default, and will soon end them.',
    count,
  );
}

/** Those of the processes that no terminal of this window shows. */
async function withoutTabs(pids: number[]): Promise<number[]> {
  const shown = pids.length > 0 ? await Promise.all(builtInTerminals().map(pidOf)) : [];
  return pids.filter((pid) => !shown.includes(pid));
}

/** Shows the editor's list of terminals that have no tab. Returns whether the user chose one. */
async function attachToSession(): Promise<boolean> {
  const before = builtInTerminals();
  await vscode.commands.executeCommand('workbench.action.terminal.attachToSession');
  return builtInTerminals().some((terminal) => !before.includes(terminal));
}
