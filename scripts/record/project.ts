// The small project that the README's pictures are taken in. Its tools are the real ones, from npm.

const SERVER = `let count = 0;
console.log('\\x1b[1;36mdev server\\x1b[0m ready on http://localhost:5173/');
setInterval(() => console.log('\\x1b[32m200\\x1b[0m GET /orders/' + ++count), 700);
`;

const API = `const { createServer } = require('node:http');

const shop = SHOP;
const open = shop.orders.filter((order) => !order.isPaid);

createServer((_, response) => response.end(JSON.stringify(open))).listen(3000, '127.0.0.1');
`;

/** Each file as it works, and with a mistake that one tool reports. */
export const SOURCES = {
  'src/cart.ts': ['export const total: number = 42;\n', "export const total: number = '42';\n"],
  'cart.test.js': ["test('adds', () => expect(1 + 1).toBe(2));\n", "test('adds', () => expect(1 + 1).toBe(3));\n"],
  'main.js': ["document.title = 'Shop';\n", "import './missing.js';\n"],
  'api/index.cjs': [API.replace('SHOP', '{ orders: [] }'), API.replace('SHOP', '{}')],
};

const MANIFEST = {
  name: 'shop',
  scripts: { dev: 'vite', api: 'nodemon -w api api/index.cjs', types: 'tsc --watch', test: 'vitest --globals' },
  devDependencies: { nodemon: '3', typescript: '5.9', vite: '6', vitest: '3' },
};

export const PROJECT_FILES = {
  'shop/server.js': SERVER,
  'shop/package.json': JSON.stringify(MANIFEST, null, 2),
  'shop/tsconfig.json': JSON.stringify({ compilerOptions: { noEmit: true, types: [] }, include: ['src'] }),
  'shop/index.html': '<script type="module" src="/main.js"></script>',
  ...Object.fromEntries(Object.entries(SOURCES).map(([path, [working]]) => [`shop/${path}`, working])),
};

export const DECLARED_SESSIONS = [
  { name: 'web', command: 'npm run dev', icon: 'globe' },
  { name: 'api', command: 'npm run api' },
  { name: 'types', command: 'npm run types' },
  { name: 'tests', command: 'npm test' },
  { name: 'worker', command: 'node server.js > /dev/null' },
];
