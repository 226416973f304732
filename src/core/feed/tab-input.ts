// A tab has one channel for what the user does and for its replies to our queries. This file tells them apart.
// A program's own queries never reach a tab, so every reply is ours, and none may reach the shell as keys.

import type { Size } from '../base/size';
import { FOREGROUND, type Rgb } from '../screen/options';
import { CSI, ESC, PASTE_END, PASTE_START } from '../screen/sequences';

/** No terminal has this mode, or any above it. */
export const FIRST_UNUSED_MODE = 7777;
/** XTWINOPS: the size in rows and columns, and the size of a cell in pixels. */
export const SIZE_QUERY = `${CSI}18t`;
export const CELL_QUERY = `${CSI}16t`;
/** DECXCPR: the cursor's position. The reply to the usual query looks like F3 with a modifier. */
export const POSITION_QUERY = `${CSI}?6n`;

/** DECRQM for a mode that does not exist. It changes nothing, and its reply says that all before it is parsed. */
export function checkpoint(unusedMode: number): string {
  return `${CSI}?${unusedMode}$p`;
}

export type Reply =
  | { kind: 'checkpoint'; mode: number }
  | { kind: 'size'; size: Size }
  | { kind: 'cell'; width: number; height: number }
  | { kind: 'position'; row: number; column: number }
  /** `slot` is as in `ScreenOptions.theme`. */
  | { kind: 'colour'; slot: number; rgb: Rgb }
  | { kind: 'focus'; hasFocus: boolean };

/** `keys` is also pastes, mouse reports and text that the editor or an extension sends. `text` is as it came. */
export type TabInput = (Reply | { kind: 'keys' }) & { text: string };

/** Each pattern matches what follows an ESC. */
const REPLIES: [RegExp, (fields: string[]) => Reply][] = [
  [/\[\?(\d+);0\$y/y, ([mode]) => ({ kind: 'checkpoint', mode: Number(mode) })],
  [
    /\[8;(\d+);(\d+)t/y,
    ([rows, columns]) => ({ kind: 'size', size: { rows: Number(rows), columns: Number(columns) } }),
  ],
  [/\[6;(\d+);(\d+)t/y, ([height, width]) => ({ kind: 'cell', height: Number(height), width: Number(width) })],
  [/\[\?(\d+);(\d+)R/y, ([row, column]) => ({ kind: 'position', row: Number(row), column: Number(column) })],
  [/\[([IO])/y, ([direction]) => ({ kind: 'focus', hasFocus: direction === 'I' })],
  [/\]4;(\d+);rgb:([\da-f/]+)\x1b\\/y, ([slot, rgb]) => colour(Number(slot), rgb)],
  [/\]1([012]);rgb:([\da-f/]+)\x1b\\/y, ([offset, rgb]) => colour(FOREGROUND + Number(offset), rgb)],
];

/** Cuts a chunk into replies and the keys between them. The editor may join replies, but never splits one. */
export function decodeTabInput(chunk: string): TabInput[] {
  const inputs: TabInput[] = [];
  let keysStart = 0;
  const endKeys = (end: number): void => {
    if (end > keysStart) inputs.push({ kind: 'keys', text: chunk.slice(keysStart, end) });
  };

  for (let index = chunk.indexOf(ESC); index >= 0;) {
    const reply = replyAt(chunk, index);
    if (reply) {
      endKeys(index);
      inputs.push(reply);
      keysStart = index + reply.text.length;
    }
    // Pasted text stays whole, whatever it looks like.
    const marker = chunk.startsWith(PASTE_START, index) ? PASTE_END : ESC;
    index = chunk.indexOf(marker, Math.max(index + 1, keysStart));
  }
  endKeys(chunk.length);
  return inputs;
}

function replyAt(chunk: string, index: number): TabInput | undefined {
  for (const [pattern, decode] of REPLIES) {
    pattern.lastIndex = index + ESC.length;
    const match = pattern.exec(chunk);
    if (match) return { ...decode(match.slice(1)), text: ESC + match[0] };
  }
  return undefined;
}

/** `channels` is like `1f1f/1f1f/1f1f`. */
function colour(slot: number, channels: string): Reply {
  const [red = 0, green = 0, blue = 0] = channels.split('/').map((hex) => parseInt(hex.slice(0, 2), 16) || 0);
  return { kind: 'colour', slot, rgb: [red, green, blue] };
}
