export interface Size {
  columns: number;
  rows: number;
}

export const DEFAULT_SIZE: Size = { columns: 80, rows: 24 };
const MAX_SIZE: Size = { columns: 2000, rows: 1000 };

export function clampSize(requested: Partial<Size>, current: Size): Size {
  const clamp = (dimension: keyof Size): number => {
    const value = requested[dimension];
    // A hidden panel measures zero. Shrinking to fit would make vim redraw into one cell.
    if (value === undefined || !Number.isFinite(value) || value < 1) return current[dimension];
    return Math.min(Math.floor(value), MAX_SIZE[dimension]);
  };
  return { columns: clamp('columns'), rows: clamp('rows') };
}

export function sameSize(a: Size, b: Size): boolean {
  return a.columns === b.columns && a.rows === b.rows;
}
