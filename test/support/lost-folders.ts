import type * as VSCode from 'vscode';

/**
 * A web editor that opens a workspace file for the first time drops its folders if the file loads at the wrong moment
 * of start-up. It does cache them, so a reload brings them back.
 */
export function hasLostFolders({ workspace }: typeof VSCode): boolean {
  return workspace.workspaceFile !== undefined && !workspace.workspaceFolders?.length;
}
