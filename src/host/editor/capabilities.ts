// No API tells an extension the terminal's colours or its cell size, and the xterm.js in VS Code 1.96 differs from that
// in 1.114 and later in ways that change the screen. So a tab is asked. Until one answers, we go by the version and
// the kind of theme.

import * as vscode from 'vscode';
import { CELL_QUERY, POSITION_QUERY, type Reply } from '../../core/feed/tab-input';
import {
  BACKGROUND,
  CURSOR,
  DEFAULT_SCREEN_OPTIONS,
  type Dialect,
  FOREGROUND,
  type Rgb,
  type ScreenOptions,
} from '../../core/screen/options';
import { CSI, ESC, OSC, ST } from '../../core/screen/sequences';
import type { Ask } from './questions';

const PALETTE_QUERY = `${OSC}4;${Array.from({ length: 16 }, (_, slot) => `${slot};?`).join(';')}${ST}`;
/** Asks for the foreground, the background and the cursor's colour. */
const SPECIAL_COLOURS_QUERY = `${OSC}10;?;?;?${ST}`;

const FULL_RESET = `${ESC}c`;
const SAVE_CURSOR = `${ESC}7`;
const RESTORE_CURSOR = `${ESC}8`;
const TO_SECOND_ROW = `${CSI}2H`;
const TO_LAST_COLUMN = `${CSI}9999G`;
const ERASE_SCREEN = `${CSI}2J`;
const AUTOWRAP_OFF = `${CSI}?7l`;
const SOFT_HYPHEN = '\u00ad';

/** Output for a blank tab that leaves the cursor in one of two places. It prints nothing that can be seen. */
interface Experiment {
  behaviour: keyof Dialect;
  output: string;
  hasBehaviour(cursor: { row: number; column: number }): boolean;
}

const EXPERIMENTS: Experiment[] = [
  {
    // If the first row scrolls into the history, the saved cursor moves up with it.
    behaviour: 'scrollsOnErase',
    output: ` ${TO_SECOND_ROW}${SAVE_CURSOR}${ERASE_SCREEN}${RESTORE_CURSOR}`,
    hasBehaviour: ({ row }) => row === 1,
  },
  {
    // If restoring the cursor turns autowrap back on, the second space wraps.
    behaviour: 'savesModes',
    output: `${SAVE_CURSOR}${AUTOWRAP_OFF}${RESTORE_CURSOR}${TO_LAST_COLUMN}  `,
    hasBehaviour: ({ row }) => row === 2,
  },
  { behaviour: 'dropsSoftHyphens', output: SOFT_HYPHEN, hasBehaviour: ({ column }) => column === 1 },
];

/**
 * What the editor's terminals are like. A screen needs to know, since it answers programs in a tab's place and must
 * come out the same as one.
 */
export class Capabilities implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly outdated = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** The theme or the font has changed, so an open tab should be asked again. */
  readonly onDidOutdate = this.outdated.event;
  private readonly subscriptions: vscode.Disposable[];
  private readonly dialect = guessDialect();
  private theme = guessTheme();
  private cellPixels = DEFAULT_SCREEN_OPTIONS.cellPixels;
  private knowsDialect = false;
  private knowsTheme = false;

  constructor() {
    this.subscriptions = [
      this.changed,
      this.outdated,
      vscode.window.onDidChangeActiveColorTheme(() => {
        this.theme = guessTheme();
        this.outdate();
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('terminal.integrated.fontSize')) this.outdate();
      }),
    ];
  }

  /** The screen options that depend on the editor, and not on a setting. */
  get current(): Dialect & Pick<ScreenOptions, 'theme' | 'cellPixels'> {
    return { ...this.dialect, theme: this.theme, cellPixels: this.cellPixels };
  }

  /** Runs the experiments in a tab, unless one has answered already. They erase it, so a repaint must follow. */
  surveyDialect(ask: Ask): void {
    if (this.knowsDialect) return;
    ask(EXPERIMENTS.map(({ output }) => FULL_RESET + output + POSITION_QUERY).join(''), (replies) => {
      const cursors = replies.filter((reply) => reply.kind === 'position');
      if (cursors.length !== EXPERIMENTS.length) return;
      for (const [index, { behaviour, hasBehaviour }] of EXPERIMENTS.entries()) {
        this.dialect[behaviour] = hasBehaviour(cursors[index]);
      }
      this.knowsDialect = true;
      this.changed.fire();
    });
  }

  /** Asks a tab for its colours and the size of a cell, unless they are known. */
  surveyTheme(ask: Ask): void {
    if (!this.knowsTheme)
      ask(PALETTE_QUERY + SPECIAL_COLOURS_QUERY + CELL_QUERY, (replies) => this.learnTheme(replies));
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private learnTheme(replies: Reply[]): void {
    // A tab that has never been drawn knows neither, so a later one is asked.
    const cell = replies.find((reply) => reply.kind === 'cell');
    if (!cell?.height) return;
    const colours = replies.filter((reply) => reply.kind === 'colour');
    this.theme = { ...this.theme, ...Object.fromEntries(colours.map(({ slot, rgb }) => [slot, rgb])) };
    this.cellPixels = { width: cell.width, height: cell.height };
    this.knowsTheme = true;
    this.changed.fire();
  }

  private outdate(): void {
    this.knowsTheme = false;
    this.changed.fire();
    this.outdated.fire();
  }
}

/** For sessions that start before any tab. 1.96 has none of these behaviours and 1.114 has them all. */
function guessDialect(): Dialect {
  const [major, minor] = vscode.version.split('.').map(Number);
  const isRecent = major > 1 || minor >= 108;
  return { scrollsOnErase: isRecent, savesModes: isRecent, dropsSoftHyphens: isRecent };
}

function guessTheme(): Record<number, Rgb> {
  const { kind } = vscode.window.activeColorTheme;
  const isLight = kind === vscode.ColorThemeKind.Light || kind === vscode.ColorThemeKind.HighContrastLight;
  const light: Record<number, Rgb> = {
    [FOREGROUND]: [59, 59, 59],
    [BACKGROUND]: [248, 248, 248],
    [CURSOR]: [59, 59, 59],
  };
  return isLight ? light : DEFAULT_SCREEN_OPTIONS.theme;
}
