import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { TerminalError } from '../base/errors';
import type { Overrides } from '../launch/environment';
import { canHandOver } from '../launch/handover';
import { isSameDirectory } from '../shell/monitor';
import type { SessionSpec } from '../session/spec';
import type { Declaration } from '../project/declaration';
import { readEnvFiles } from '../project/env-file';
import type { ShellSession, Typist } from '../shell/typist';

/** Puts a shell in the directory, and gives it the variables, that its next command is to have. */
export class Launcher {
  /** The declared variables that the shell has been given. */
  private given: Overrides;
  /** The directory that the shell last entered at our request, told apart from a later one of the same name. */
  private entered: string | undefined;

  constructor(
    private readonly session: ShellSession,
    private readonly typist: Typist,
    { launch, declaration, fileVariables }: SessionSpec,
  ) {
    this.given = { ...fileVariables, ...declaration?.env };
    this.entered = identityOf(launch.directory);
  }

  /** Throws if that cannot be done. It resolves early, with nothing done, once `mayType` is false. */
  async prepare(directory: string, declaration: Declaration | undefined, mayType: () => boolean): Promise<void> {
    const identity = identityOf(directory);
    if (!identity) throw cannotEnter(directory, declaration);
    const wanted = declaration && { ...(await readEnvFiles(declaration.envFile ?? [])), ...declaration.env };
    if (wanted && !this.typist.takesVariables && !isDeepStrictEqual(wanted, this.given)) {
      throw new TerminalError(
        'BAD_ARGUMENT',
        'The variables of "{0}" have changed, and only bash, zsh and fish with shell integration can take new ones. End the session, then start it again.',
        declaration.name,
      );
    }
    // They are given each time, because a start-up file or the user may have set others since.
    const env = wanted && this.typist.takesVariables ? { ...this.restoring(), ...wanted } : {};
    await this.session.monitor.refresh(true);
    const isThere = isSameDirectory(this.session.monitor.activity.knownDirectory, directory);
    if (isThere && (!declaration || identity === this.entered) && Object.keys(env).length === 0) return;

    let hasTyped = false;
    if (await this.typist.enter(directory, env, () => (hasTyped = mayType()))) {
      [this.entered, this.given] = [identity, wanted ?? this.given];
    } else if (hasTyped) {
      throw cannotEnter(directory, declaration);
    }
  }

  /** A variable that is no longer declared goes back to the editor's value, so that dropping PATH leaves one. */
  private restoring(): Overrides {
    return Object.fromEntries(Object.keys(this.given).map((name) => [name, process.env[name] ?? null]));
  }
}

/** A shell that cannot take variables later gets those of its env files as it starts. A run reports a bad file. */
export async function withEnvFiles(spec: SessionSpec): Promise<SessionSpec> {
  const { launch, declaration } = spec;
  if (!declaration?.envFile || canHandOver(launch)) return spec;
  const fileVariables = await readEnvFiles(declaration.envFile).catch(() => ({}));
  const added = Object.entries<string>(fileVariables).filter(([name]) => !(name in (declaration.env ?? {})));
  return { ...spec, fileVariables, launch: { ...launch, env: { ...launch.env, ...Object.fromEntries(added) } } };
}

function identityOf(directory: string): string | undefined {
  try {
    const stats = statSync(directory, { bigint: true });
    return stats.isDirectory() ? `${stats.dev} ${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

function cannotEnter(directory: string, declaration: Declaration | undefined): TerminalError {
  if (declaration) {
    return new TerminalError(
      'NO_FOLDER',
      'The shell of "{0}" cannot enter {1}. Create that directory, or correct "directory" in operatorTerminal.sessions.',
      declaration.name,
      directory,
    );
  }
  return new TerminalError(
    'NO_FOLDER',
    'The command ran in {0}, which the shell can no longer enter, so it was not run again. Restore that directory.',
    directory,
  );
}

export function replaced(program: string): TerminalError {
  return new TerminalError(
    'NO_SHELL',
    'The command cannot be run, because {0} has taken the place of the shell through "exec". Remove that "exec" from the command or the start-up file, then end the session and start it again.',
    program,
  );
}

export function notRun(): TerminalError {
  return new TerminalError(
    'BAD_ARGUMENT',
    'The shell did not run the command, perhaps because of an unclosed quote or another mistake in it. Its tab shows why.',
  );
}
