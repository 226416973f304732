/** Longer than any address worth opening, so one that is split between two reads is still found. */
const CARRIED_LENGTH = 1024;
/** A quick test that spares nearly all output the search. */
const MAYBE_LOCAL = /localhost|127\.|0\.0\.0\.0|\[::1?\]/;
/** OSC strings, which hold titles and command lines, and changes of style: servers print the port in bold. */
const SEQUENCES = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\|$)|\x1b\[[\d;:?]*[@-~]?|\x1b(?:\(B?|$)/g;
const URLS = /https?:\/\/[^\s"'<>`\p{Cc}]{1,1000}(?=[\s"'<>`\p{Cc}])/gu;
const CLOSING_PUNCTUATION = /[.,;:!?)，。）]+$/;
const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])$/;
/** "Every interface", on which a server can listen but to which a browser cannot connect. */
const WILDCARD_HOSTS = ['0.0.0.0', '[::]'];
/** The shell mark before a command's output. What precedes it is the command line, as it was typed. */
const OUTPUT_STARTS = '\x1b]633;C';

/** Finds the first local http or https address that a command prints. */
export class AddressFinder {
  private found: string | undefined;
  private carried = '';

  /** Also one that nothing follows yet, and that may therefore still grow. */
  get url(): string | undefined {
    return this.found ?? findLocalUrl(`${this.carried}\n`);
  }

  push(output: string): void {
    if (this.found) return;
    const all = this.carried + output;
    this.carried = all.slice(-CARRIED_LENGTH);
    if (!all.includes('://')) return;
    const text = all.slice(Math.max(all.lastIndexOf(OUTPUT_STARTS), 0));
    this.carried = text.slice(-CARRIED_LENGTH);
    this.found = findLocalUrl(text);
  }

  reset(): void {
    this.found = undefined;
    this.carried = '';
  }
}

function findLocalUrl(output: string): string | undefined {
  if (!MAYBE_LOCAL.test(output)) return undefined;
  for (const [written] of output.replace(SEQUENCES, '').matchAll(URLS)) {
    const text = written.replace(CLOSING_PUNCTUATION, '');
    if (!URL.canParse(text)) continue;
    const url = new URL(text);
    if (WILDCARD_HOSTS.includes(url.hostname)) url.hostname = 'localhost';
    if (LOOPBACK_HOST.test(url.hostname) && !url.username && !url.password) return url.href;
  }
  return undefined;
}
