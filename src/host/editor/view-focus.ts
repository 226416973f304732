// A tree view that believes it has the focus takes it back after each refresh, and it learns of a loss only from a
// timer (1.96 to 1.139). Opening a terminal keeps the workbench busy and refreshes our view, so the refresh often
// beats that timer, and the keys stay in the view. The F2 test in test/ui/overview.test.ts clicks a row to check this.

const MAX_ATTEMPTS = 3;

/** Only the newest request is repeated, so that a quick second click wins. */
let newest: symbol | undefined;

/** Runs `focus`, which moves the focus out of a tree view, and runs it again while `isSettled` says no. */
export async function moveFocusFromView(
  focus: () => Thenable<unknown>,
  isSettled: () => Promise<boolean>,
): Promise<void> {
  const request = (newest = Symbol());
  for (let attempt = 0; attempt < MAX_ATTEMPTS && newest === request; attempt++) {
    await focus();
    if (await isSettled()) return;
  }
}
