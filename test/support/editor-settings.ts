export type Settings = Record<string, unknown>;

/** Turns off whatever would take the focus, cover the terminal or reach for the network. */
export const QUIET_SETTINGS: Settings = {
  'security.workspace.trust.enabled': false,
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  'workbench.enableExperiments': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'window.confirmBeforeClose': 'never',
  'chat.disableAIFeatures': true,
  'chat.commandCenter.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'json.schemaDownload.enable': false,
  'remote.autoForwardPorts': false,
  'git.openRepositoryInParentFolders': 'never',
  // Without a GPU, WebGL is emulated, and is far slower than the DOM renderer.
  'terminal.integrated.gpuAcceleration': 'off',
  // Predicted characters would be read as if the shell had echoed them.
  'terminal.integrated.localEchoEnabled': 'off',
  'terminal.integrated.initialHint': false,
};
