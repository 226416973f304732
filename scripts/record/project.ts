// The small project that the README's pictures are taken in. It needs nothing but Node and npm.

const SERVER = `let count = 0;
console.log('\\x1b[1;36mdev server\\x1b[0m ready on http://localhost:5173/');
setInterval(() => console.log('\\x1b[32m200\\x1b[0m GET /orders/' + ++count), 700);
`;

const SCRIPTS = {
  dev: 'node server.js',
  test: 'echo "12 passing, watching for changes" && sleep 600',
  build: 'sleep 12 && echo "server.js:3:1 - error" && exit 2',
};

export const PROJECT_FILES = {
  'shop/server.js': SERVER,
  'shop/package.json': JSON.stringify({ name: 'shop', scripts: SCRIPTS }, null, 2),
};

export const DECLARED_SESSIONS = [
  { name: 'web', command: 'npm run dev', icon: 'globe', color: 'terminal.ansiGreen' },
  { name: 'tests', command: 'npm test', icon: 'beaker' },
];
