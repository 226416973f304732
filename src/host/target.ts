/** What a menu or a link passes: a row of the view, or a folder's sessions to choose from. */
export interface Target {
  sessionId?: string;
  stoppedKey?: string;
  folderKey?: string;
  /** From a key pressed in the view, which cannot pass the row itself. */
  selectedRow?: boolean;
  /** From a click on a row. The next such click replaces the session's tab, unless the user has typed in it. */
  isPreview?: boolean;
}
