import * as vscode from 'vscode';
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
import { repair, setting, terminalSetting } from '../sessions/settings';

const PALETTE_QUERY = `${OSC}4;${Array.from({ length: 16 }, (_, slot) => `${slot};?`).join(';')}${ST}`;
const COLOUR_QUERIES = `${PALETTE_QUERY}${OSC}10;?;?;?${ST}${CSI}16t`;
const COLOUR_REPORT = /^\](?:4;(\d+)|1([012]));rgb:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/;
const CELL_REPORT = /^\[6;(\d+);(\d+)t$/;
const POSITION_REPORT = /^\[\?(\d+);(\d+)R$/;
const WHERE = `${CSI}?6n`;

/** Each leaves the cursor at a place that tells the two behaviours apart. They print only blanks. */
const EXPERIMENTS: [keyof Dialect, string, (row: number, column: number) => boolean][] = [
  ['scrollsOnErase', `${CSI}H ${CSI}2H${ESC}7${CSI}2J${ESC}8`, (row) => row === 1],
  ['savesModes', `${CSI}H${ESC}7${CSI}?7l${ESC}8${CSI}9999G  `, (row) => row === 2],
  ['dropsSoftHyphens', `${CSI}H\u00ad`, (_, column) => column === 1],
];

/**
 * What the editor's terminals are like. No API says, so the first tab is asked. A screen needs to know,
 * since it answers programs in a tab's place and must come out the same as one.
 */
export class Capabilities implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly outdated = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** An open tab should ask again. */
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

  screenOptions(folder: vscode.Uri | undefined): ScreenOptions {
    const whole = (name: string, rule: { default: number; minimum: number }): number =>
      repair(terminalSetting(name), { ...rule, maximum: 1_000_000 });
    return {
      ...this.dialect,
      theme: this.theme,
      cellPixels: this.cellPixels,
      scrollbackMaxBytes: setting('scrollbackMaxBytes', folder),
      scrollbackLines: whole('scrollback', { default: 1000, minimum: 0 }),
      tabStopWidth: whole('tabStopWidth', { default: 8, minimum: 1 }),
      unicodeVersion: terminalSetting('unicodeVersion') === '6' ? '6' : '11',
      kittyKeyboard: terminalSetting('enableKittyKeyboardProtocol') === true,
    };
  }

  /** Asks a tab what is not yet known. A repaint must follow if it `isBlank`, since the experiments scribble. */
  survey(isBlank: boolean): Survey {
    const experiments = isBlank && !this.knowsDialect ? [...EXPERIMENTS] : [];
    const scribble = experiments.map(([, sequence]) => `${ESC}c${sequence}${WHERE}`).join('');
    return {
      questions: scribble + (this.knowsTheme ? '' : COLOUR_QUERIES),
      take: (input) => input.startsWith(ESC) && input.length < 64 && this.learn(input.slice(1), experiments),
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private learn(report: string, experiments: typeof EXPERIMENTS): boolean {
    const colour = COLOUR_REPORT.exec(report);
    const position = POSITION_REPORT.exec(report);
    const cell = CELL_REPORT.exec(report);
    if (colour) {
      const slot = colour[1] === undefined ? FOREGROUND + Number(colour[2]) : Number(colour[1]);
      this.theme = { ...this.theme, [slot]: colour.slice(3).map((channel) => parseInt(channel, 16)) as Rgb };
    } else if (position) {
      const [trait, , holds] = experiments.shift() ?? [];
      if (trait && holds) this.dialect[trait] = holds(Number(position[1]), Number(position[2]));
      this.knowsDialect = true;
    } else if (cell) {
      // The last answer. A tab that has not been drawn yet measures nothing.
      if (Number(cell[1]) > 0) this.cellPixels = { height: Number(cell[1]), width: Number(cell[2]) };
      this.knowsTheme = true;
      this.changed.fire();
    }
    return Boolean(colour ?? position ?? cell);
  }

  private outdate(): void {
    this.knowsTheme = false;
    this.changed.fire();
    this.outdated.fire();
  }
}

export interface Survey {
  questions: string;
  /** Returns whether the tab's input was an answer. A program's own queries never reach a tab. */
  take(input: string): boolean;
}

/** For sessions that start before any tab. 1.96 has none of these capabilities and 1.114 has them all. */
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
