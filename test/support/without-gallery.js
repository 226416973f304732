// node without-gallery.js SERVER_MAIN [ARGS...]
// openvscode-server asks its marketplace about every VSIX it installs, and has no flag to stay offline.

const { resolve } = require('node:path');
const { pathToFileURL } = require('node:url');

process.argv.splice(1, 1);
const serverMain = process.argv[1];
delete require(resolve(serverMain, '../../product.json')).extensionsGallery;
import(pathToFileURL(serverMain).href);
