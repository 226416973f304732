import type { IFunctionIdentifier, Terminal } from '@xterm/headless';
import type { Colours } from './colours';
import { Mode } from './controls';
import { numberAt } from './keyboard';
import type { ExtraModes } from './modes';
import type { ScreenOptions } from './options';
import { CSI, ESC, ST } from './sequences';

interface Sources {
  terminal: Terminal;
  colours: Colours;
  modes: ExtraModes;
  options(): ScreenOptions;
}

/** Answers the queries that a tab would answer and headless xterm.js does not. */
export function answerQueries({ terminal, colours, modes, options }: Sources, reply: (data: string) => void): void {
  const on = (id: IFunctionIdentifier, answer: (first: number) => string | false): void => {
    terminal.parser.registerCsiHandler(id, (parameters) => {
      const data = answer(numberAt(parameters, 0));
      if (data) reply(data);
      return data !== false;
    });
  };

  // XTVERSION: the terminal's name and version.
  on({ prefix: '>', final: 'q' }, (kind) => kind === 0 && `${ESC}P>|xterm.js(6.0.0)${ST}`);
  // The kitty keyboard protocol's flags.
  on({ prefix: '?', final: 'u' }, () => options().kittyKeyboard && `${CSI}?${modes.keyboard.flags}u`);
  // DSR 996: whether the theme is dark (1) or light (2).
  on({ prefix: '?', final: 'n' }, (kind) => kind === 996 && `${CSI}?997;${colours.isDark ? 1 : 2}n`);
  // DECRQM: whether theme notifications are on (1) or off (2).
  // Editors gained theme notifications in the same release of xterm.js as the kitty keyboard.
  on(
    { prefix: '?', intermediates: '$', final: 'p' },
    (mode) =>
      mode === Mode.ColourSchemeUpdates && options().kittyKeyboard && `${CSI}?${mode};${modes.isSet(mode) ? 1 : 2}$y`,
  );
  // XTWINOPS: the size in pixels of the screen (14) and of a cell (16).
  on({ final: 't' }, (kind) => {
    const { width, height } = options().cellPixels;
    if (kind === 14) return `${CSI}4;${height * terminal.rows};${width * terminal.cols}t`;
    return kind === 16 && `${CSI}6;${height};${width}t`;
  });
}
