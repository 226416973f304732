// Turns the output of a failure into places in the project's files.

import { type Candidates, FileFinder } from './file-finder';
import { type PrintedError, printedErrors } from './printed-errors';
import type { Origin } from './origin';
import type { FailureReport } from './problem';

export const MAX_ERRORS = 100;
/** A trace of endless recursion can have thousands of frames. */
const MAX_FRAMES = 200;

export interface FilePlace extends Candidates {
  /** Both count from 1. */
  line: number;
  column?: number;
}

export interface LocatedError extends FilePlace {
  /** Only a compiler's error has one. The message of a crash or a failed test can hold the user's data. */
  message?: string;
}

/** Plain data, which crosses the keeper's socket as JSON. */
export interface LocatedErrors {
  /** At most `MAX_ERRORS`, in the order in which to visit them. */
  errors: LocatedError[];
  /** How many more the output names. */
  leftOut: number;
  /** The start of the output was dropped, so there may be more than `leftOut` says. */
  isCut: boolean;
}

export const NO_ERRORS: LocatedErrors = { errors: [], leftOut: 0, isCut: false };

export interface RunContext {
  /** Where the run began. */
  directory: string;
  /** The workspace folder's path. */
  root: string;
  /** The run's command. Without it, a path that several packages have is more often in doubt. */
  commandLine?: string;
}

export async function locateErrors(reports: FailureReport[], context: RunContext): Promise<LocatedErrors> {
  const { directory, root, commandLine = '' } = context;
  const finder = new FileFinder(root);
  const errors = new Map<string, LocatedError>();
  let leftOut = 0;
  for (const report of reports) {
    const printed = printedErrors(report);
    if (printed.length === 0) continue;
    // The process that made a command fail may have come and gone unseen, while others were seen.
    const processes = report.kind === 'exited' ? [] : report.processes;
    const origin = await finder.origins.ofOutput(report.label, commandLine, directory, processes);
    for (const each of printed) {
      if (errors.size === MAX_ERRORS) leftOut++;
      else {
        const error = await locate(each, finder, origin, directory);
        if (error) errors.set(JSON.stringify(error), error);
      }
    }
  }
  return { errors: [...errors.values()], leftOut, isCut: errors.size > 0 && reports.some(({ isCut }) => isCut) };
}

/** The first of an error's places that is in the project. */
async function locate(
  { places, message }: PrintedError,
  finder: FileFinder,
  origin: Origin,
  directory: string,
): Promise<LocatedError | undefined> {
  for (const place of places.slice(0, MAX_FRAMES)) {
    const { files: all = [], mayBeOthers } = (await finder.find(place, origin)) ?? {};
    const files = all.filter((file) => finder.isInProject(file, directory));
    if (files.length > 0)
      return { files, ...(mayBeOthers && { mayBeOthers }), line: place.line, column: place.column, message };
  }
  return undefined;
}
