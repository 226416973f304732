import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionState } from '../../../core/session/backend';
import { isInDoubt } from '../../../core/verdict/file-finder';
import type { LocatedError, LocatedErrors } from '../../../core/verdict/locate';
import { SECTION } from '../../ids';
import type { Services } from '../../services';
import { MAX_NAME_LENGTH, shellNameOf } from '../../sessions/labels';
import { asText } from '../../text';

const SOURCE = 'Operator Terminal';

/** Lists in Problems the errors of each broken run, and of each declared command that failed. */
export function listErrorsInProblems({ sessions, errors }: Services): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection(SECTION);
  /** By the path of each file that has an error, even if all of its errors are left to another source. */
  let shown = new Map<string, vscode.Diagnostic[]>();
  const update = (): void => {
    const wanted = new Map<string, vscode.Diagnostic[]>();
    for (const state of sessions.list().filter(isListed)) add(state, errors.of(state.id), wanted);
    for (const file of new Set([...shown.keys(), ...wanted.keys()])) {
      if (!isDeepStrictEqual(shown.get(file), wanted.get(file)))
        collection.set(vscode.Uri.file(file), wanted.get(file));
    }
    shown = wanted;
  };
  update();
  return vscode.Disposable.from(
    collection,
    errors.onDidChange(update),
    // A language server reports a file's errors only while that is open.
    vscode.languages.onDidChangeDiagnostics(({ uris }) => uris.some(({ fsPath }) => shown.has(fsPath)) && update()),
  );
}

function add(
  state: SessionState,
  { errors, leftOut, isCut }: LocatedErrors,
  wanted: Map<string, vscode.Diagnostic[]>,
): void {
  // An unnamed session's label is its command line, which can hold a secret.
  const name = asText(state.name ?? state.declared?.name ?? state.program ?? shellNameOf(state), MAX_NAME_LENGTH);
  const certain = errors.filter((error) => !isInDoubt(error));
  let inLastFile: vscode.Diagnostic[] | undefined;
  for (const error of certain) {
    const uri = vscode.Uri.file(error.files[0]);
    inLastFile = wanted.get(uri.fsPath) ?? [];
    wanted.set(uri.fsPath, inLastFile);
    const ours = diagnosticAt(error, error.message ?? vscode.l10n.t('{0} failed here.', name));
    if (error.message) ours.code = name;
    const isRepeat =
      inLastFile.some(({ range, message }) => range.isEqual(ours.range) && message === ours.message) ||
      vscode.languages.getDiagnostics(uri).some((other) => isSamePlace(other, error));
    if (!isRepeat) inLastFile.push(ours);
  }

  const missing = leftOut + errors.length - certain.length;
  if (!inLastFile || (missing === 0 && !isCut)) return;
  const note = isCut
    ? vscode.l10n.t('More errors of {0} may be left out here. Its output has them.', name)
    : vscode.l10n.t('More errors of {0} are left out here: {1}. Its output has them.', name, missing);
  inLastFile.push(diagnosticAt(certain[certain.length - 1], note, vscode.DiagnosticSeverity.Information));
}

/** A command that fails at a prompt is not listed, since nothing would say when it has been mended. */
function isListed({ run, declared, exit }: SessionState): boolean {
  return !exit && (run?.state === 'broken' || Boolean(declared?.command));
}

function diagnosticAt(
  { line, column }: LocatedError,
  message: string,
  severity = vscode.DiagnosticSeverity.Error,
): vscode.Diagnostic {
  // The editor widens an empty range to the word there, and cuts one that is too long at the end of the line.
  const range = new vscode.Range(line - 1, (column ?? 1) - 1, line - 1, column ? column - 1 : 1000);
  return Object.assign(new vscode.Diagnostic(range, message, severity), { source: SOURCE });
}

/** Tools disagree on whether columns count from 0 or from 1. */
function isSamePlace({ source, severity, range }: vscode.Diagnostic, { line, column }: LocatedError): boolean {
  if (source === SOURCE || severity !== vscode.DiagnosticSeverity.Error || range.start.line !== line - 1) return false;
  return !column || range.intersection(new vscode.Range(line - 1, column - 1, line - 1, column)) !== undefined;
}
