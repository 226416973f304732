// A tree view that believes it has the focus takes it back after each refresh, and it learns of a loss only from a
// timer (1.96 to 1.139). Opening a terminal keeps the workbench busy and refreshes our view, so the refresh often
// beats that timer, and the keys stay in the view. The F2 test in test/ui/overview.test.ts clicks a row to check this.

const MAX_RETRIES = 2;

/** Only the newest request is repeated, so that a quick second click wins. */
let newest: symbol | undefined;

export interface FocusTarget {
  hasFocus(): Promise<boolean>;
  /** Returns false if the target has gone meanwhile. */
  focusAgain(): boolean;
}

/** Waits for `moved`, which takes the focus from a tree view to `target`, and repeats the move if it was undone. */
export async function moveFocusFromView(moved: Promise<unknown>, target: FocusTarget): Promise<void> {
  const request = (newest = Symbol());
  await moved;
  for (let retry = 0; retry < MAX_RETRIES; retry++) {
    if ((await target.hasFocus()) || newest !== request || !target.focusAgain()) return;
  }
}
