// Runs jobs side by side without mixing their output. A job is { title, cores, run }: `cores` is about how many
// processor cores it keeps busy, and `run` is given the file descriptor for its output.

import { closeSync, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from './paths.mjs';

/**
 * Starts the jobs in order, each as soon as there is room for it among `cores`. Returns { job, seconds } for each that
 * ran, with the `value` of its `run` or its `error`. No further job starts after one for which `isLast` is true.
 */
export async function runJobs(jobs, { cores, isLast }) {
  const running = new Map();
  const outcomes = [];
  const hasRoomFor = (job) => [...running.keys()].reduce((sum, other) => sum + other.cores, job.cores) <= cores;
  for (const [index, job] of jobs.entries()) {
    while (running.size > 0 && !hasRoomFor(job)) await Promise.race(running.values());
    if (outcomes.some(isLast)) break;
    const log = new Log(join(scratchDirectory(), `job-${index}.log`));
    const heading = (note) => `== ${job.title} (${note})\n`;
    const printUnfinished = () => log.print(heading('interrupted'));
    process.on('exit', printUnfinished);
    // The only job has nothing to be mixed with, so its output is shown as it comes.
    const following = jobs.length === 1 ? setInterval(() => log.print(), 200) : undefined;
    const finish = (outcome) => {
      clearInterval(following);
      process.off('exit', printUnfinished);
      outcomes.push(outcome);
      log.print(following ? '' : heading(`${outcome.seconds} s; ${outcomes.length} of ${jobs.length} done`));
      closeSync(log.fd);
      running.delete(job);
    };
    running.set(job, settle(job, log.fd).then(finish));
  }
  await Promise.all(running.values());
  return outcomes;
}

async function settle(job, output) {
  const started = performance.now();
  const outcome = { job };
  try {
    outcome.value = await job.run(output);
  } catch (error) {
    writeSync(output, `${error.message}\n`);
    outcome.error = error;
  }
  return { ...outcome, seconds: Math.round((performance.now() - started) / 1000) };
}

/** A job's output. It is a file because Node under Wine cannot write to a Unix pipe. */
class Log {
  #printed = 0;

  constructor(path) {
    this.fd = openSync(path, 'a+');
  }

  /** Prints what has been written since the last call, if anything has, after `heading`. */
  print(heading = '') {
    const bytes = Buffer.alloc(fstatSync(this.fd).size - this.#printed);
    if (bytes.length === 0) return;
    this.#printed += readSync(this.fd, bytes, { position: this.#printed });
    process.stdout.write(heading);
    process.stdout.write(bytes);
  }
}
