import { LineFinder, plainLines } from './lines';

const MAX_ADDRESSES = 16;
/** A server that logs the address of each request must not crowd out the others. */
const MAX_FOR_ONE_ORIGIN = 3;
const URLS = /https?:\/\/[^\s"'<>`]{1,1000}(?![^\s"'<>`])/g;
const CLOSING_PUNCTUATION = /[.,;:!?)，。）]+$/;
const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])$/;
/** "Every interface", on which a server can listen but to which a browser cannot connect. */
const WILDCARD_HOSTS = ['0.0.0.0', '[::]'];
/** What Node's and Deno's `--inspect`, Java's JDWP and Delve print. The group is the port. */
const DEBUGGER =
  /(?:Debugger listening on ws:\/\/\S*:|Listening for transport dt_socket at address: (?:\S*:)?|API server listening at: \S*:)(\d{1,5})\b/;
const TOKEN = /[?&#][\w-]*(?:token|tkn|key)=/i;

/** Collects the local http and https addresses that a run prints. */
export class PrintedAddresses {
  private whole: string[] = [];
  private ofDebuggers: number[] = [];
  private shown: string[] = [];
  private readonly finder = new LineFinder({
    hint: /:\/\/(?:[\w.-]*localhost|127\.|0\.0\.0\.0|\[::|\x1b)|Debugger listening|dt_socket at|API server listening/,
    handleLine: (line) => this.handleLine(line),
    // An address that nothing follows yet may still grow, so it is shown but not kept.
    handleUnfinishedLine: (line) => this.show(withAddressesOf(plainLines(line).join('\n'), this.whole)),
  });

  /** In the order in which they were printed. The array is replaced when it changes, and only then. */
  get all(): string[] {
    return this.shown;
  }

  /** The ports that a debugger has announced. They are no sign that the program is ready, and no address. */
  get debuggerPorts(): number[] {
    return this.ofDebuggers;
  }

  write(output: string): void {
    this.finder.write(output);
  }

  private handleLine(raw: string): void {
    const line = plainLines(raw).join('\n');
    const port = Number(DEBUGGER.exec(line)?.[1]);
    if (port && !this.ofDebuggers.includes(port)) this.ofDebuggers = [...this.ofDebuggers, port].slice(-MAX_ADDRESSES);
    this.show((this.whole = withAddressesOf(line, this.whole)));
  }

  private show(addresses: string[]): void {
    if (this.ofDebuggers.length > 0) addresses = addresses.filter((one) => !this.ofDebuggers.includes(portOf(one)));
    if (addresses !== this.shown && addresses.join() !== this.shown.join()) this.shown = addresses;
  }
}

/** The addresses to offer for listening ports, one for each. Those that were printed come first, in that order. */
export function addressesOf(ports: number[], printed: string[]): string[] {
  const ordered = new Set([...printed.map(portOf).filter((port) => ports.includes(port)), ...ports]);
  return [...ordered].map((port) => {
    const candidates = printed.filter((address) => portOf(address) === port);
    // A server that restarts prints a new token, and the old one no longer works.
    return candidates.filter((address) => TOKEN.test(address)).at(-1) ?? candidates[0] ?? `http://localhost:${port}/`;
  });
}

export function portOf(address: string): number {
  const { port, protocol } = new URL(address);
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** `known`, with the addresses of a plain line added. An origin that has its share takes only a new token. */
function withAddressesOf(line: string, known: string[]): string[] {
  for (const [written] of line.matchAll(URLS)) {
    const text = written.replace(CLOSING_PUNCTUATION, '');
    const address = known.includes(text) ? undefined : localAddress(text);
    if (!address || known.includes(address)) continue;
    const origin = address.slice(0, address.indexOf('/', 'https://'.length) + 1);
    const sameOrigin = known.filter((other) => other.startsWith(origin));
    const isFull = sameOrigin.length >= MAX_FOR_ONE_ORIGIN;
    if (isFull && !TOKEN.test(address)) continue;
    known = [...known.filter((other) => !isFull || other !== sameOrigin[1]), address].slice(-MAX_ADDRESSES);
  }
  return known;
}

function localAddress(text: string): string | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  if (WILDCARD_HOSTS.includes(url.hostname)) url.hostname = 'localhost';
  return LOOPBACK_HOST.test(url.hostname) && !url.username && !url.password ? url.href : undefined;
}
