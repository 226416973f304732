// What a terminal sends for the keys that we press, or look for.

export const CTRL_C = '\x03';
/** Bracketed paste (DEC mode 2004) puts these around pasted text. */
export const PASTE_START = '\x1b[200~';
export const PASTE_END = '\x1b[201~';
