// The keeper paints for a tab of the editor, which is an xterm.js that belongs to the session. This file turns that
// into output for a terminal that could be any, and whose scrollback is the user's.

import { PROBE_MODE } from '../core/feed/flow-control';
import { checkpoint, SIZE_QUERY } from '../core/feed/tab-input';
import { ENTER_ALTERNATE, LEAVE_ALTERNATE, Mode, setMode, SOFT_RESET } from '../core/screen/controls';
import { ESC } from '../core/screen/sequences';

/** Unlike the mode that a repaint uses, this one saves the cursor. Programs leave by it, and tmux keeps the two apart. */
const ALTERNATE_SCREEN = 1049;

export type Step =
  /** Whole sequences and text. */
  | { kind: 'output'; text: string }
  /** What follows expects a blank screen in its default modes. `isRepaint` is false for a program's own reset. */
  | { kind: 'blank'; isRepaint: boolean }
  /** The keeper wants to hear when all before this is shown. The terminal is never asked. */
  | { kind: 'probe'; endsRepaint: boolean };

const PROBE = checkpoint(PROBE_MODE);
/** A repaint begins by blanking an xterm.js, in a part that runs from the first of these to the second. */
const BLANKING = [ENTER_ALTERNATE + SOFT_RESET, setMode(Mode.SynchronizedOutput)];
/** RIS, which erases the scrollback of most terminals. */
const FULL_RESET = `${ESC}c`;
/** The blanking ends by setting tab stops, which matters only if they are not eight columns apart. */
const UNUSUAL_TAB_STOPS = /\x1b\[3g\x1b\[1G\x1bH(?!\x1b\[9G)(?:\x1b\[\d+G\x1bH)+/;
/** A repaint scrolls blank rows to put a saved cursor into the history of an xterm.js. */
const SCROLLS_BLANK_ROWS = /\x1b\[H\n+/g;
const LEFT_OUT = new RegExp(
  [
    // ED 3 and DECSED 3, which erase the scrollback.
    String.raw`\x1b\[\??0*3(?:;[\d;]*)?J`,
    // Windows Terminal would send every key in a form of its own, the detach key too.
    String.raw`\x1b\[\?${Mode.Win32Input}h`,
    // The terminal would take the session's prompts and directory for those of its own shell. Marks also hold a secret.
    String.raw`\x1b\](?:[16]33|7|9;9|1337;CurrentDir)[;=][^\x07\x1b]*(?:\x07|\x1b\\)`,
    // What is left of a colour query that the keeper has answered.
    String.raw`\x1b\](?:4(?:;\d+;)+|1[012];+)(?:\x07|\x1b\\)`,
    String.raw`\0`,
  ].join('|'),
  'g',
);
/** Node's raw mode still puts a carriage return before each line feed. IND moves down without one. */
const BARE_LINE_FEED = /(?<!\r)\n/g;
const INDEX = `${ESC}D`;
/** A few kilobytes at most, apart from images, cut between sequences. Output is dropped a piece at a time. */
const PIECE =
  /(?:[^\x1b]{1,64}[\udc00-\udfff]?|\x1b(?:\[[ -?]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[P_][^\x1b]*\x1b\\|[ -/]*[0-~])?){1,64}/g;

/** A message from the keeper has whole sequences and whole repaints, and no query but those of its flow control. */
export function stepsOf(paint: string): Step[] {
  return paint.split(PROBE).flatMap((part, index, parts): Step[] => {
    if (index === parts.length - 1) return outputSteps(part);
    if (!part.endsWith(SIZE_QUERY)) return [...outputSteps(part), { kind: 'probe', endsRepaint: false }];
    const start = part.lastIndexOf(BLANKING[0]);
    const bodyStart = part.indexOf(BLANKING[1], start);
    const tabStops = UNUSUAL_TAB_STOPS.exec(part.slice(start, bodyStart))?.[0] ?? '';
    return [
      ...outputSteps(part.slice(0, start)),
      { kind: 'blank', isRepaint: true },
      ...outputSteps(tabStops + adaptRepaint(part.slice(bodyStart, -SIZE_QUERY.length))),
      { kind: 'probe', endsRepaint: true },
    ];
  });
}

function adaptRepaint(body: string): string {
  const entered = body.lastIndexOf(ENTER_ALTERNATE);
  const endsOnAlternate = entered > body.lastIndexOf(LEAVE_ALTERNATE);
  const adapted = endsOnAlternate
    ? body.slice(0, entered) + setMode(ALTERNATE_SCREEN) + body.slice(entered + ENTER_ALTERNATE.length)
    : body;
  return adapted.replace(SCROLLS_BLANK_ROWS, '');
}

function outputSteps(output: string): Step[] {
  return output.split(FULL_RESET).flatMap((part, index): Step[] => {
    const pieces = part.replace(LEFT_OUT, '').replace(BARE_LINE_FEED, INDEX).match(PIECE) ?? [];
    const steps = pieces.map((text): Step => ({ kind: 'output', text }));
    return index > 0 ? [{ kind: 'blank', isRepaint: false }, ...steps] : steps;
  });
}
