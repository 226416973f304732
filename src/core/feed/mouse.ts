// A Pseudoterminal never receives mouse reports in the old byte encoding. So the tab is kept on the
// SGR encoding, and its reports are translated for a program that did not ask for that.

import { CSI } from '../screen/sequences';

export const USE_SGR_MOUSE = `${CSI}?1006h`;
const SGR_REPORT = /^<(\d+);(\d+);(\d+)([Mm])$/;
const RELEASED = 3;

/** The old encoding of `input`, if it is a mouse report. Past column or row 223 there is none. */
export function toLegacyMouse(input: string): Buffer | undefined {
  const match = input.startsWith(CSI) && SGR_REPORT.exec(input.slice(CSI.length));
  if (!match) return undefined;
  const button = Number(match[1]) | (match[4] === 'm' ? RELEASED : 0);
  const bytes = [button, Number(match[2]), Number(match[3])].map((value) => value + 32);
  return bytes.some((byte) => byte > 255) ? Buffer.alloc(0) : Buffer.from([...Buffer.from(`${CSI}M`), ...bytes]);
}
