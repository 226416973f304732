// npm test and npm run test:rest. lib/selection.mjs has the arguments, and lib/steps.mjs says what they run.

import { main } from './lib/commands.mjs';
import { runJobs } from './lib/jobs.mjs';
import { parseSelection } from './lib/selection.mjs';
import { selectSteps } from './lib/steps.mjs';

const firstLine = (error) => error.message.split('\n')[0];

/** Prepares one step at a time, as package managers require. A step that cannot be prepared has failed. */
async function prepareJobs(steps) {
  const jobs = [];
  for (const step of steps) {
    try {
      for (const job of await step.prepare()) {
        jobs.push({ ...job, step, title: job.title === step.name ? job.title : `${step.name}: ${job.title}` });
      }
    } catch (error) {
      console.error(`${step.name}: ${error.message}`);
      step.failures.push(`${step.name}: ${firstLine(error)}`);
    }
  }
  return jobs;
}

/**
 * Static checks have no size, and go first because they fail soonest. Then long jobs go before short ones, so that no
 * core is idle at the end: those with an editor first, and of each kind those with the most source.
 */
function inRunningOrder(jobs) {
  const size = (job) => job.size ?? Number.MAX_SAFE_INTEGER;
  return jobs.toSorted((a, b) => b.cores - a.cores || size(b) - size(a));
}

function record({ job: { step, title }, value, error, seconds }) {
  step.seconds += seconds;
  step.passed += value?.passed ?? 0;
  step.skipped += value?.skipped ?? 0;
  const failures = error ? [firstLine(error)] : (value?.failures ?? []);
  step.failures.push(...failures.map((failure) => `${title}: ${failure}`));
}

function report(steps, failures) {
  console.log("\nEach step, with the sum of its jobs' times:");
  for (const { name, passed, failures, skipped, seconds } of steps) {
    const counts = passed > 0 ? `, ${passed} of ${passed + failures.length} tests` : '';
    const note = skipped > 0 ? `, ${skipped} skipped` : '';
    console.log(`${failures.length > 0 ? 'FAIL' : 'ok  '}  ${name} (${seconds} s${counts}${note})`);
  }
  console.log(`\nTook ${Math.round(performance.now() / 1000)} s.`);
  // Last, because the end of a long log is often all that is kept of it.
  for (const failure of failures) console.log(`\nFailed: ${failure}`);
  console.log(`\n${steps.reduce((sum, { passed }) => sum + passed, 0)} passed, ${failures.length} failed`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}

await main(async () => {
  const selection = parseSelection(process.argv.slice(2));
  const steps = selectSteps(selection).map((step) => ({ ...step, passed: 0, failures: [], skipped: 0, seconds: 0 }));
  const jobs = inRunningOrder(await prepareJobs(steps));
  if (jobs.length > 1)
    console.log(`Running ${jobs.length} jobs on ${selection.cores} cores. Each prints when it ends.`);
  const isLast = ({ value, error }) => selection.bail && (error || value?.failures.length > 0);
  const outcomes = await runJobs(jobs, { cores: selection.cores, isLast });
  outcomes.forEach(record);

  const failures = steps.flatMap((step) => step.failures);
  const hasMissed = outcomes.some(({ value }) => value) && steps.every(({ passed }) => passed === 0);
  report(steps, hasMissed && failures.length === 0 ? ['No test matches the selection.'] : failures);
});
