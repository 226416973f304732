// code-server's `asExternalUri` (4.114) gives the root of its proxy for the port, and drops the path and the query,
// which may hold a notebook's token. So only the origin is resolved, which gives the same result in other editors.

import * as vscode from 'vscode';

/** The address at which the user's browser reaches a local one. In a remote window this forwards the port. */
export async function externalAddressOf(local: vscode.Uri): Promise<vscode.Uri> {
  const root = await vscode.env.asExternalUri(local.with({ path: '/', query: '', fragment: '' }));
  return root.with({
    path: root.path.replace(/\/$/, '') + local.path,
    query: [root.query, local.query].filter(Boolean).join('&'),
    fragment: local.fragment,
  });
}
