// A Pseudoterminal never receives mouse reports in the old byte encoding. So the tab is kept on the
// SGR encoding, and its reports are translated for a program that did not ask for that.

import { CSI } from '../screen/sequences';

export const USE_SGR_MOUSE = `${CSI}?1006h`;
/** The button, the column and the row, then `M` for a press or `m` for a release. */
const SGR_REPORT = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])$/;
const LEGACY_PREFIX = Buffer.from(`${CSI}M`);
/** The old encoding does not say which button was released: it sets both of the button's bits. */
const RELEASED = 0b11;
/** It adds this to each number, to make a printable byte. */
const OFFSET = 32;

/** The old encoding of `input`, if it is a mouse report. Past column or row 223 there is none. */
export function toLegacyMouse(input: string): Buffer | undefined {
  const match = SGR_REPORT.exec(input);
  if (!match) return undefined;
  const button = Number(match[1]) | (match[4] === 'm' ? RELEASED : 0);
  const bytes = [button, Number(match[2]), Number(match[3])].map((value) => value + OFFSET);
  return bytes.some((byte) => byte > 0xff) ? Buffer.alloc(0) : Buffer.from([...LEGACY_PREFIX, ...bytes]);
}
