// Decides what a selection runs. A step is one line of the final report: { name, prepare }. `prepare` installs what
// the step needs, and returns its jobs.

import { join } from 'node:path';
import { run } from './commands.mjs';
import { filesUnder } from './dist.mjs';
import { findEditor, oldestNode } from './editors.mjs';
import { browserEnvironment, harnessEnvironment } from './harness.mjs';
import { root } from './paths.mjs';
import { ensureCondaProgram, ensureDatabases, ensureTestPrograms } from './programs.mjs';
import { suiteJobs } from './suites.mjs';
import { packVsix } from './vsix.mjs';
import { CAN_RUN_WINE, ensureWine } from './wine.mjs';

const STATIC_CHECKS = {
  lint: ['eslint', '.', '--max-warnings=0'],
  typecheck: ['tsc', '--noEmit'],
  format: ['prettier', '--check', '.'],
  workflows: ['actionlint', ...filesUnder(join(root, '.github/workflows'))],
};

/** A UI test is in the quick set if its title has [main]. Any other test is, unless its title has [slow]. */
const UI_TAGS = { quick: { tagged: ['[main]'] }, rest: { untagged: ['[main]'] }, whole: {} };
const OTHER_TAGS = { quick: { untagged: ['[slow]'] }, rest: { tagged: ['[slow]'] }, whole: {} };

export function selectSteps(selection) {
  const suites = { core: coreSteps, windows: windowsSteps, host: hostSteps, ui: uiSteps, package: packageSteps };
  const steps = selection.checks.flatMap((check) => (suites[check] ?? staticSteps)(selection, check));
  const build = { name: 'build', prepare: () => buildOnce().then(() => []) };
  return selection.checks.some((check) => check in suites) ? [build, ...steps] : steps;
}

function staticSteps({ set }, check) {
  const runCheck = async (output) => {
    await run(STATIC_CHECKS[check], { preferLocal: true, stdio: ['ignore', output, output] });
  };
  const prepare = async () => {
    if (check === 'workflows') await ensureCondaProgram('actionlint');
    return [{ title: check, cores: 1, run: runCheck }];
  };
  return set === 'rest' ? [] : [{ name: check, prepare }];
}

function coreSteps(selection) {
  const { set, node } = selection;
  const onOldest = async () => {
    const oldest = await oldestNode();
    if (!oldest) throw new Error('Node 18 comes from conda-forge. Put micromamba on PATH, or pass --node current.');
    return { node: oldest, ...tagsElsewhere(set) };
  };
  return [
    ...(node === 'oldest' ? [] : [suiteStep('core', 'core', selection, () => OTHER_TAGS[set])]),
    ...(node === 'current' ? [] : [suiteStep('core on Node 18', 'core', selection, onOldest)]),
  ];
}

function windowsSteps(selection) {
  if (selection.set === 'quick') return [];
  if (process.platform === 'win32') return [suiteStep('windows', 'windows', selection, () => ({}))];
  if (CAN_RUN_WINE) return [suiteStep('windows under Wine', 'windows', selection, () => ensureWine().then(() => ({})))];
  console.log('The windows suite is left out: it needs Windows, or Linux x64 for Wine.');
  return [];
}

function hostSteps(selection) {
  const on = (name, choice, tags) =>
    suiteStep(name, 'host', selection, async () => {
      return { env: await harnessEnvironment(await findEditor({ choice })), ...tags };
    });
  return [
    on('host', selection.editor, OTHER_TAGS[selection.set]),
    ...otherEditors(selection).map((choice) =>
      on(`host on the ${choice} editor`, choice, tagsElsewhere(selection.set)),
    ),
  ];
}

function uiSteps(selection) {
  const tagged = ['[all editors]', ...(selection.set === 'quick' ? ['[main]'] : [])];
  return [
    packagedStep('ui', 'ui', selection, selection.editor, UI_TAGS[selection.set]),
    ...otherEditors(selection).map((choice) =>
      packagedStep(`ui on the ${choice} editor`, 'ui', selection, choice, { tagged }),
    ),
  ];
}

function packageSteps(selection) {
  return [packagedStep('package', 'package', selection, selection.editor, OTHER_TAGS[selection.set])];
}

const otherEditors = ({ allEditors }) => (allEditors ? ['oldest', 'newest'] : []);

/** The quick set runs nothing on another Node or editor, so there the rest has every test. */
const tagsElsewhere = (set) => (set === 'quick' ? OTHER_TAGS.quick : {});

let built;
let packed;
let installed;

const buildOnce = () => (built ??= import('../../esbuild.mjs').then(({ build }) => build()));

/** `configure` gives the options for suiteJobs. */
function suiteStep(name, suite, selection, configure) {
  const prepare = async () => {
    await (installed ??= ensureTestPrograms());
    if (selection.set !== 'quick' && ['core', 'ui', 'package'].includes(suite)) await ensureDatabases();
    // Most core tests can run while the extension does not compile.
    if (suite !== 'core') await buildOnce();
    return suiteJobs(suite, selection, await configure());
  };
  return { name, prepare };
}

/** A step whose tests are given the VSIX, and an editor that a browser can drive. */
function packagedStep(name, suite, selection, choice, tags) {
  return suiteStep(name, suite, selection, async () => {
    return { env: await browserEnvironment(choice, await (packed ??= packVsix({ quiet: true }))), ...tags };
  });
}
