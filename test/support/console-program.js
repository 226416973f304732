// A Windows console program for the windows suite. It prints its console's size at each Enter, until Ctrl-C.
// It opens the console by name, because Wine gives a ConPTY's program no standard handles.

const { openSync } = require('node:fs');
const { ReadStream, WriteStream } = require('node:tty');

const openOutput = () => new WriteStream(openSync('\\\\.\\CONOUT$', 'r+'));
const output = openOutput();

new ReadStream(openSync('\\\\.\\CONIN$', 'r+')).on('data', () => {
  // A stream reads the size when it is opened.
  output.write(`size ${openOutput().getWindowSize().join('x')}.\n`);
});
output.write('started\n');
