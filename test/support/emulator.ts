// A plain xterm.js that stands in for a tab, and a description of all its state. It shares no code with
// the product's screen, so that a mistake there cannot cancel out here.

import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/headless';
import { DEFAULT_SCREEN_OPTIONS } from '../../src/core/screen/options';
import { Screen } from '../../src/core/screen/screen';

export class Tab {
  terminal;
  core;
  /** What it sent towards the shell, and what it did outside its own screen. */
  sent = '';
  effects = [];
  colours = {};
  onData;

  constructor(columns = 20, rows = 6, options = {}) {
    this.terminal = new Terminal({
      cols: columns,
      rows,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { getWinSizeChars: true },
      ...options,
    });
    this.terminal.loadAddon(new Unicode11Addon());
    this.terminal.unicode.activeVersion = '11';
    this.core = this.terminal._core;
    // xterm.js forgets a link's target when the row that opened it goes, though other cells still carry it.
    this.core._oscLinkService._removeMarkerFromLink = () => undefined;
    // It also throws on `CSI 1 J` in the bottom right corner, unless there is a row below.
    for (const prefix of [undefined, '?']) {
      this.terminal.parser.registerCsiHandler({ prefix, final: 'J' }, () => {
        const { buffer, rows } = this.core;
        buffer.lines.set(rows, buffer.lines.get(rows) ?? buffer.getBlankLine());
        return false;
      });
    }
    this.terminal.onData((data) => {
      this.sent += data;
      this.onData?.(data);
    });
    this.terminal.onBell(() => this.effects.push('bell'));
    this.terminal.parser.registerOscHandler(52, (data) => this.effects.push(`clipboard ${data}`) > 0);
    this.core._inputHandler.onColor((requests) => {
      for (const { type, index, color } of requests) {
        if (type === 0) this.effects.push(`colour query ${index}`);
        else if (type === 1) this.colours[index] = color;
        else if (index !== undefined) delete this.colours[index];
        else for (let slot = 0; slot < 256; slot++) delete this.colours[slot];
      }
    });
  }

  write(data) {
    this.core._inputHandler.parse(data);
    return this;
  }

  /** History and screen, a row each, without the blank ones at the end. */
  get lines() {
    const buffer = this.terminal.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row).translateToString(true));
    while (lines.at(-1) === '') lines.pop();
    return lines;
  }

  get text() {
    return this.lines.join('\n');
  }

  /** The history and the screen with wrapped rows joined, as a transcript has them. */
  get transcript() {
    const buffer = this.terminal.buffer.normal;
    const rows = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    const text = rows.map((row, index) => (index > 0 && !row.isWrapped ? '\n' : '') + row.translateToString(true));
    return `${text.join('').trimEnd()}\n`;
  }

  get state() {
    return describeTerminal(this.terminal, this.colours);
  }
}

/** Self-contained, so that it can also run in the editor's page on a real tab. */
export function describeTerminal(terminal, colours = {}) {
  const core = terminal._core;
  const colour = (word) => (word & 0x3000000) | (word & ((word & 0x3000000) === 0x3000000 ? 0xffffff : 0xff));
  const style = ({ fg, bg, extended }) => {
    const more = bg & 0x10000000 ? extended : undefined;
    const underline = ((more?._ext ?? 0) >> 26) & 7 || (fg & 0x10000000 ? 1 : 0);
    const link = more?.urlId ? core._oscLinkService.getLinkData(more.urlId) : undefined;
    const words = [fg & 0xec000000, colour(fg), bg & 0x6c000000, colour(bg), underline];
    words.push(underline && colour(more?._ext ?? 0));
    if (!link && !words.some(Boolean)) return '';
    return `{${words.map((word) => (word >>> 0).toString(16))}${link ? ` ${link.id ?? ''} ${link.uri}` : ''}}`;
  };
  const charset = (set) => Object.values(set ?? {}).join('');
  const describeBuffer = (buffer, isActive) => {
    const cell = terminal.buffer.active.getNullCell();
    const rows = [];
    for (let row = 0; row < buffer.lines.length; row++) {
      const line = buffer.lines.get(row);
      let text = line.isWrapped ? '↩' : '';
      for (let x = 0; x < terminal.cols; x++) {
        line.loadCell(x, cell);
        text += `${cell.getChars() || '·'}${cell.getWidth() === 1 ? '' : `<${cell.getWidth()}>`}${style(cell)}`;
      }
      rows.push(text);
    }
    return {
      rows,
      cursor: isActive && [Math.min(buffer.x, terminal.cols), buffer.y],
      region: [buffer.scrollTop, buffer.scrollBottom],
      tabs: Object.keys(buffer.tabs).filter((x) => buffer.tabs[x] && Number(x) < terminal.cols),
      saved: [
        Math.min(buffer.savedX, terminal.cols - 1),
        buffer.savedY - buffer.ybase,
        style(buffer.savedCurAttrData),
        charset(buffer.savedCharset),
      ],
    };
  };
  const { normal, alt, active } = core.buffers;
  const service = core._charsetService;
  return {
    active: terminal.buffer.active.type,
    normal: describeBuffer(normal, active === normal),
    alternate: describeBuffer(alt, active === alt),
    pen: style(core._inputHandler._curAttrData),
    modes: { ...terminal.modes, ...core.coreService.decPrivateModes },
    cursorHidden: core.coreService.isCursorHidden,
    options: [terminal.options.convertEol, terminal.options.cursorBlink, terminal.options.cursorStyle],
    mouseEncoding: (core.coreMouseService ?? core.mouseStateService).activeEncoding,
    keyboard: core.coreService.kittyKeyboard,
    charsets: [service.glevel, charset(service.charset), ...[0, 1, 2, 3].map((g) => charset(service._charsets[g]))],
    titles: [core._inputHandler._windowTitle, core._inputHandler._iconName],
    colours: { ...colours },
  };
}

/** The product's screen, with what it said to its listener. */
export function makeScreen(columns = 20, rows = 6, options = {}) {
  const heard = { replies: '', titles: [], commands: [], notifications: [] };
  const screen = new Screen(
    { columns, rows },
    { ...DEFAULT_SCREEN_OPTIONS, ...options },
    {
      handleReply: (data) => (heard.replies += data),
      handleTitle: (title) => heard.titles.push(title),
      handleCommand: (event) => heard.commands.push(event),
      handleNotification: (command, data) => void heard.notifications.push(`${command};${data}`),
      handleError: (message) => {
        throw new Error(message);
      },
    },
  );
  /** Writes all of `data`, and returns the slices that it was cut into. */
  const write = (data) => {
    const slices = [];
    for (let rest = data; rest; rest = rest.slice(slices.at(-1).consumed)) slices.push(screen.write(rest));
    return slices;
  };
  return { screen, heard, write };
}
