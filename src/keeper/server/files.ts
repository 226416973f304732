/**
 * For housekeeping in the keeper's directory, which may have become read-only or been deleted. A file left behind harms
 * nothing, since the next keeper clears the directory, but an error would stop a session or the keeper from ending.
 */
export function ifWritable(change: () => void): void {
  try {
    change();
  } catch {
    // The file stays as it is.
  }
}
