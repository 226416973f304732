/**
 * Names the state, if a tab is in one, that no sequence can rebuild. src/core/screen/repaint.ts lists the same
 * ones. Everything else must come back exactly.
 */
export function leftOut({ terminal, core }) {
  const { normal, alt, active } = core.buffers;
  const { cols } = terminal;
  const columns = Array.from({ length: cols }, (_, x) => x);
  for (const buffer of [normal, alt]) {
    for (let row = 0; row < buffer.lines.length; row++) {
      const line = buffer.lines.get(row);
      const isRightHalf = (x) => x < cols && line.getWidth(x) === 0 && !line.hasContent(x);
      const isLeftHalf = (x) => x >= 0 && line.getWidth(x) === 2;
      const isOverprinted = (x) => x === cols - 2 && line.getWidth(x + 1) === 1 && line.hasContent(x + 1);
      const naturalWidth = (x) => core.unicodeService.wcwidth(line.getString(x).codePointAt(0));
      if (columns.some((x) => isLeftHalf(x) && !isRightHalf(x + 1) && !isOverprinted(x))) return 'half';
      if (columns.some((x) => isRightHalf(x) && !isLeftHalf(x - 1))) return 'half';
      if (columns.some((x) => line.hasContent(x) && naturalWidth(x) !== line.getWidth(x))) return 'half';
      if (columns.every((x) => !line.hasContent(x) && (line.getFg(x) || line.getBg(x) >> 26))) return 'half';
    }
  }

  const pen = core._inputHandler._curAttrData;
  const isUnderlined = Boolean(pen.fg & 0x10000000);
  if (Boolean(pen.bg & 0x10000000) === pen.extended.isEmpty()) return 'restored underline or link';
  if (isUnderlined !== Boolean(pen.extended._ext >> 26)) return 'restored underline or link';
  for (const { savedCurAttrData: saved } of [normal, alt]) {
    if (Boolean(saved.bg & 0x10000000) !== Boolean(saved.fg & 0x10000000)) return 'restored underline or link';
  }

  const { charset, glevel, _charsets } = core._charsetService;
  if (charset !== _charsets[glevel] && (charset !== active.savedCharset || (charset && active.x >= cols))) {
    return 'restored character set';
  }
  if (terminal.modes.originMode && (active.y < active.scrollTop || active.y > active.scrollBottom)) {
    return 'cursor outside the region';
  }
  const line = active.lines.get(active.ybase + active.y);
  const isErased = columns.every((x) => !line.hasContent(x) && !line.getFg(x) && line.getBg(x) === line.getBg(0));
  if (active === alt && active.x >= cols && line.getTrimmedLength() < cols && !isErased) return 'wrap after a blank';
  return undefined;
}
