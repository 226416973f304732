import { runSelectedTests } from './mocha';

// Exits outright, since a failed test may leave a shell or a timer that would keep the process alive.
runSelectedTests().then(
  () => process.stdout.write('', () => process.exit(0)),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
