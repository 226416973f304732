import { TerminalError } from '../../core/base/errors';

export class KeeperGone extends TerminalError {
  constructor() {
    super('NO_TERMINAL', 'The background process that kept this session has stopped. Start a new session.');
  }
}

/** The keeper exists, but is stopped or hung. */
export class KeeperSilent extends TerminalError {
  constructor() {
    super('NO_TERMINAL', 'The background process that keeps this session does not answer. Try again when it does.');
  }
}

/** The connection closed before a call was answered, so the keeper may or may not have acted on it. */
export class Disconnected extends TerminalError {
  constructor() {
    super('NO_TERMINAL', 'The connection to the keeper was interrupted, so this may not have been done. Try again.');
  }
}
