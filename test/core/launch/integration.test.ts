import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import * as path from 'node:path';
import { integrate } from '../../../src/core/launch/integration';
import {
  cleanUpShells,
  findTool,
  makeDirectory,
  NONCE,
  SCRIPTS,
  TestShell,
  unescapeField,
  type ShellOptions,
} from '../../support/shells';

type Name = 'bash' | 'zsh' | 'fish';
type Files = Record<string, string>;
type Options = Partial<ShellOptions>;

const RC: Record<Name, string> = { bash: '.bashrc', zsh: '.zshrc', fish: '.config/fish/config.fish' };

/** Ubuntu's /etc/zsh/zshrc would run compinit, which may stop to ask about a directory's permissions. */
const QUIET = { skip_global_compinit: '1' };

function start(name: Name, rc = '', options: Options = {}): Promise<TestShell> {
  const home = options.home ?? makeDirectory({ [RC[name]]: rc });
  return new TestShell(name, { ...options, home, env: { ...QUIET, ...options.env } }).ready();
}

/** Runs `lines` in a new home, and gives what they and the start-up files wrote to ~/log. */
async function logOf(name: string, files: Files, lines: string[], options: Options): Promise<[string, TestShell]> {
  const home = makeDirectory({ log: '', ...files });
  const env = Object.fromEntries(Object.entries(options.env ?? {}).map(([k, v]) => [k, v.replace('~', home)]));
  const shell = await new TestShell(name, { ...options, home, env: { ...QUIET, ...env } }).finish(...lines);
  return [readFileSync(path.join(home, 'log'), 'utf8').replaceAll(home, '~').trim(), shell];
}

/** Asserts that the log is the same with us as without, and that `marked` says whether integration loaded. */
async function compare(name: string, files: Files, lines: string[], options: Options = {}, marked = true) {
  const [[expected], [actual, shell]] = await Promise.all([
    logOf(name, files, lines, { ...options, integration: false }),
    logOf(name, files, lines, options),
  ]);
  assert.notEqual(expected, '', 'there is something to compare');
  assert.equal(actual, expected);
  assert.equal(shell.marks.length > 0, marked, 'whether there are marks');
  return actual;
}

/** Start-up files that each note that they were read. */
function logging(...names: string[]): Files {
  return Object.fromEntries(names.map((name) => [name, `echo ${name} >> ~/log`]));
}

/** Asserts the whole round of marks for one command. */
async function assertMarked(shell: TestShell, line: string, status: number): Promise<void> {
  const marks = (await shell.run(line)).map((mark) => unescapeField(mark.replace(/^P;Cwd=.*/, 'Cwd')));
  assert.deepEqual(marks, [`E;${line};${NONCE}`, 'C', `D;${status}`, 'Cwd', 'A', 'B']);
}

function commandLineIn(marks: string[]): string | undefined {
  const fields = marks
    .filter((mark) => mark.startsWith('E;'))
    .at(-1)
    ?.split(';');
  if (fields) assert.deepEqual(fields.slice(2), [NONCE]);
  return fields && unescapeField(fields[1]);
}

function paste(text: string): string {
  return `\x1b[200~${text}\x1b[201~\r`;
}

const LOG_ENV = 'env | sort >> ~/log';

// Windows has none of these shells, and gets no integration.
(process.platform === 'win32' ? describe.skip : describe)('shell integration', () => {
  afterEach(cleanUpShells);

  for (const name of ['bash', 'zsh', 'fish'] as const) {
    const fish = name === 'fish';

    describe(`in ${name}`, () => {
      it('marks the first prompt, with the directory', async () => {
        const home = makeDirectory({ [RC[name]]: '' });
        const shell = await start(name, '', { home });
        const continuation = fish ? [] : ['P;ContinuationPrompt=> '];
        const expected = ['P;HasRichCommandDetection=True', `P;Cwd=${home}`, ...continuation, 'A', 'B'];
        assert.deepEqual(shell.marks.slice(0, expected.length), expected);
      });

      it('reports each command with its status', async () => {
        const shell = await start(name);
        await assertMarked(shell, 'echo one | cat', 0);
        await assertMarked(shell, 'sh -c "exit 42"', 42);
        await assertMarked(shell, 'true', 0);
      });

      it('reports a command before it has finished', async () => {
        const shell = await start(name);
        shell.type('cat\r');
        await shell.until(() => shell.marks.includes('C'), 'the command to start');
        assert.equal(commandLineIn(shell.marks), 'cat');
      });

      it('gives no status when no command ran', async () => {
        const shell = await start(name);
        await shell.run('false');
        assert.equal((await shell.run(''))[0], 'D');
        assert.equal((await shell.run('  '))[0], 'D');
        // From version 4 on, fish only clears the line.
        if (fish && !/version 3/.test(execFileSync(findTool(name), ['--version'], { encoding: 'utf8' }))) return;
        shell.type('abandoned');
        await shell.until(() => shell.screen.includes('abandoned'), 'the echo');
        // A shell that has echoed the text but is not yet waiting for more can miss the signal, so press it again.
        const before = shell.marks.length;
        const finished = () => shell.marks.slice(before).find((mark) => mark.startsWith('D'));
        await shell.until(() => finished() ?? shell.type('\x03'), 'Ctrl-C to abandon the line');
        assert.equal(finished(), 'D');
      });

      it('reports the line as typed, not what an alias makes of it', async () => {
        await assertMarked(await start(name, 'alias greet="echo hello"'), 'greet you', 0);
      });

      it('keeps semicolons, backslashes and line breaks in a command line as text', async () => {
        const shell = await start(name);
        const line = `echo 'a;b' '\\x3b \\\\ & %s é 中'; echo "two\n\nlines"`;
        assert.equal(commandLineIn(await shell.press(paste(line))), line);
      });

      for (const LANG of ['C.UTF-8', 'C']) {
        it(`keeps control characters in a directory's name as text, in the ${LANG} locale`, async () => {
          // The default prompt and title of fish print the name raw.
          const home = makeDirectory({ [RC[name]]: fish ? 'function fish_prompt; end; function fish_title; end' : '' });
          const directory = path.join(home, 'odd;\\x3b\x07\x1b]633;C\x07\n\t\x7f\u009c £中 %s $(x)\n');
          mkdirSync(directory);
          const shell = await start(name, '', { home, env: { LANG } });
          const marks = await shell.run('cd odd*');
          assert.deepEqual(marks.map((mark) => mark[0]).join(''), 'ECDPAB');
          assert.equal(unescapeField(marks[3].split(';')[1]), `Cwd=${directory}`);
        });
      }

      it('looks the same as without us', async () => {
        const rc = fish ? 'set fish_greeting; function fish_prompt; echo top; echo "\\$ "; end' : "PS1=$'top\\n$ '";
        const shell = await start(name, rc);
        await shell.run('echo hello');
        assert.match(shell.screen.replace(/ +$/gm, ''), /^top\n\$ echo hello\nhello\ntop\n\$$/);
      });

      it('leaves nothing in the environment of start-up files or commands', async () => {
        const first = { bash: '.bashrc', zsh: '.zshenv', fish: '.config/fish/conf.d/first.fish' }[name];
        const files = { [RC[name]]: '', [first]: LOG_ENV };
        await compare(name, files, [LOG_ENV]);
        await compare(name, files, [LOG_ENV], { env: { ENV: '~/a b', ZDOTDIR: '~', XDG_DATA_DIRS: '/x:/y/' } });
        await compare(name, files, [LOG_ENV], { env: { ENV: '', XDG_DATA_DIRS: '' } });
      });

      it('leaves nothing to a shell that a start-up file execs', async () => {
        await compare(name, { [RC[name]]: 'exec sh' }, [LOG_ENV], {}, false);
      });

      it('does not reach a nested shell', async () => {
        const shell = await start(name, fish ? '' : 'export PS1="mine> "');
        shell.type(`${name}\r`);
        await shell.until(() => shell.marks.includes('C'), 'the nested shell');
        const before = shell.marks.length;
        shell.type("echo inner-'2'\n");
        await shell.until(() => shell.screen.includes('inner-2'), 'its output');
        assert.deepEqual(shell.marks.slice(before), []);
        assert.equal((await shell.press('exit 3\n'))[0], 'D;3');
        await shell.run('env');
        assert.doesNotMatch(shell.screen, /633|operator_terminal/i);
      });

      it('applies late changes after the start-up files, as text, and only once', async () => {
        const odd = `a:b=c 'd' "e" $(touch ran) \\n\n\t*`;
        const env = {
          VSCODE_ENV_REPLACE: `REPLACED=${odd.replaceAll(':', '\\x3a')}:EMPTY=:not a name;touch ran=1`,
          VSCODE_ENV_PREPEND: 'BOTH=<:PATH=/first\\x3a:FRESH=1',
          VSCODE_ENV_APPEND: 'BOTH=>',
          [`VSCODE_PYTHON_${name.toUpperCase()}_ACTIVATE`]: 'export ACTIVATED="[$ACTIVATED]"',
        };
        const lateChanges = ['/first:', '/v env:', '/v env:'].map((value) => ({
          kind: 'ensurePrefix',
          name: 'PATH',
          value,
        }));
        const home = makeDirectory({ [RC[name]]: 'export REPLACED=rc EMPTY=rc BOTH=rc PATH="/rc:$PATH"' });
        const shell = await start(name, '', { home, env, lateChanges });
        await shell.run('true');
        await shell.run('env -0 > log');
        const entries = readFileSync(path.join(home, 'log'), 'utf8').split('\0');
        const seen = Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
        assert.deepEqual(
          [seen.REPLACED, seen.EMPTY, seen.BOTH, seen.FRESH, seen.ACTIVATED],
          [odd, '', '<rc>', '1', '[]'],
        );
        assert.match(seen.PATH, /^\/v env:\/first:\/rc:/);
        assert.doesNotMatch(Object.keys(seen).join(), /VSCODE_ENV|OPERATOR/);
        assert.ok(!existsSync(path.join(home, 'ran')));
      });

      it('works with starship, which still sees the status', async () => {
        const starship = findTool('starship');
        const home = makeDirectory({
          [RC[name]]: fish ? `'${starship}' init fish | source` : `eval "$('${starship}' init ${name})"`,
          '.config/starship.toml': 'format = "star$status> "\n[status]\ndisabled = false\nformat = "-$status"',
        });
        const shell = await start(name, '', { home });
        await assertMarked(shell, 'sh -c "exit 7"', 7);
        assert.match(shell.screen, /star-7>\s*$/);
        await assertMarked(shell, 'true', 0);
      });

      it("does not double the marks when a start-up file sources the editor's script", async () => {
        // Stands in for that script: it keeps out only if the variable is set.
        const rc = fish
          ? "set -q VSCODE_SHELL_INTEGRATION; or function twice --on-event fish_preexec; printf '\\e]633;C\\a'; end"
          : `[ -n "$VSCODE_SHELL_INTEGRATION" ] || PS1="$PS1"$'\\e]633;B\\a\\e]633;Twice\\a'`;
        const shell = await start(name, rc);
        await assertMarked(shell, 'true', 0);
        assert.ok(!shell.marks.includes('Twice'));
      });

      it('stays off when a start-up file opts out', async () => {
        const rc = `${fish ? 'set -e' : 'unset'} VSCODE_SHELL_INTEGRATION`;
        await compare(name, { [RC[name]]: rc }, [LOG_ENV], {}, false);
      });

      it('follows a prompt that is changed the way a virtualenv does it', async () => {
        const shell = await start(name);
        const change = fish
          ? "functions -c fish_prompt old; function fish_prompt; printf '(venv) '; old; end"
          : 'PS1="(venv) $PS1"';
        await shell.run(change);
        await assertMarked(shell, 'false', 1);
        assert.match(shell.screen, /\n\(venv\) [^\n]*$/);
      });

      it('loads from a path with spaces, quotes and dollars', async () => {
        const scripts = path.join(makeDirectory(), `a b $HOME $(false) \`x\` 'q' "r" [*] \\ 中文`);
        cpSync(SCRIPTS, scripts, { recursive: true });
        await assertMarked(await start(name, '', { scripts }), 'true', 0);
        await compare(name, { [RC[name]]: '' }, [LOG_ENV], { scripts });
      });

      it('starts as usual when the scripts are missing', async () => {
        await compare(name, logging(RC[name]), [LOG_ENV], { scripts: makeDirectory() }, false);
      });

      it('carries on when an update removes the scripts', async () => {
        const scripts = path.join(makeDirectory(), 'shell');
        cpSync(SCRIPTS, scripts, { recursive: true });
        const shell = await start(name, '', { scripts });
        rmSync(scripts, { recursive: true });
        await assertMarked(shell, 'false', 1);
      });

      it('keeps out of a command given with -c', async () => {
        await compare(name, logging(RC[name]), [], { args: ['-c', LOG_ENV] }, false);
      });
    });
  }

  describe('how bash starts', () => {
    const files = logging('.bashrc', '.bash_profile', '.bash_login', '.profile', '.bash_logout', 'other', 'env');
    const state = [
      '{ echo "$- $0 $# $HISTFILE $MAILCHECK"; shopt; set -o; trap -p; alias; bind -p; bind -v; } >> ~/log',
      '{ compgen -v; compgen -A function; } | grep -Ev "^(__operator_terminal|VSCODE_SHELL|PS0|PROMPT_COM)" >> ~/log',
      LOG_ENV,
    ];

    const supported = ['', '-i', '-l', '--login -i', '--noprofile -l', '--norc', '--norc -l', '--noediting'];
    for (const args of [...supported, '--rcfile other', '--init-file ~/other', '--rcfile none', '--rcfile other -l']) {
      it(`reads the same files and has the same options with "${args}"`, async () => {
        await compare('bash', files, state, { args: args.split(' ').filter(Boolean), env: { ENV: '~/env' } });
      });
    }

    for (const args of ['--posix', '-o posix', '-p', '-r']) {
      it(`is left alone with "${args}"`, () => {
        const env = {};
        const options = { shell: findTool('bash'), args: args.split(' '), env, scripts: SCRIPTS, nonce: NONCE };
        assert.equal(integrate(options), undefined);
      });
    }

    it('is left alone when the user asks for POSIX mode by a variable', async () => {
      await compare('bash', files, state, { env: { POSIXLY_CORRECT: '1', ENV: '~/env' } }, false);
    });

    it('still imports a function whose name POSIX mode refuses', async () => {
      const env = { 'BASH_FUNC_my-tool%%': '() { echo imported; }' };
      assert.equal(await compare('bash', {}, ['my-tool >> ~/log'], { env }, false), 'imported');
    });

    it('falls back from .bash_profile to .bash_login to .profile', async () => {
      assert.equal(await compare('bash', logging('.bash_login', '.profile'), [], { args: ['-l'] }), '.bash_login');
      assert.equal(await compare('bash', logging('.profile', '.bashrc'), [], { args: ['-l'] }), '.profile');
    });

    it('reads .bashrc at top level, after the system has set its prompt', async () => {
      const rc = 'declare -A kept=([a]=1); echo "$PS1" >> ~/log; return; echo too far >> ~/log';
      assert.match(await compare('bash', { '.bashrc': rc }, ['declare -p kept >> ~/log']), /declare -A kept/);
    });

    it('keeps vi mode and its Tab', async () => {
      await compare('bash', { '.inputrc': 'set editing-mode vi' }, state);
      await compare('bash', { '.bashrc': 'INPUTRC=~/keys', keys: 'set editing-mode vi\nTAB: menu-complete' }, state);
    });

    it('reads and writes the usual history file, and adds nothing to it', async () => {
      const lines = ['true', 'history -a; { history; cat "$HISTFILE"; ls -A; } >> ~/log'];
      assert.match(await compare('bash', { '.bash_history': 'earlier' }, lines), /1 +earlier/);
      await compare('bash', { '.sh_history': 'chosen' }, lines, { env: { HISTFILE: '~/.sh_history' } });
    });

    it('is left alone as sh, behind a wrapper, or when too old for PS0', () => {
      const directory = makeDirectory({ 'wrapper/bash': '#!/bin/sh', 'old/bash': '@(#)Bash version 3.2.57(1)' });
      symlinkSync(findTool('bash'), path.join(directory, 'sh'));
      for (const name of ['sh', 'wrapper/bash', 'old/bash', 'missing/bash']) {
        const env = {};
        const shell = path.join(directory, name);
        assert.equal(integrate({ shell, args: [], env, scripts: SCRIPTS, nonce: NONCE }), undefined, name);
      }
    });
  });

  describe("bash's prompt code", () => {
    const note = 'echo "$? $_ ${PIPESTATUS[*]}" >> ~/log';
    const lines = ['echo > ~/log', 'sh -c "exit 3" last', '', 'false | true', note, 'false word', note];

    const assignments = {
      'a string': `PROMPT_COMMAND='${note}; PS1="> "'`,
      'a string that ends in a comment': `PROMPT_COMMAND='${note}; # done'`,
      'an exported string': `export PROMPT_COMMAND='${note};'`,
      'an array': `PROMPT_COMMAND=('${note}' '${note}; PS1="> "')`,
    };
    for (const [kind, rc] of Object.entries(assignments)) {
      it(`sees the same $?, $_ and PIPESTATUS when PROMPT_COMMAND is ${kind}`, async () => {
        assert.match(await compare('bash', { '.bashrc': rc }, lines), /^3 last 3$/m);
        const shell = await start('bash', rc);
        await assertMarked(shell, 'false', 1);
        await shell.run('env');
        assert.doesNotMatch(shell.screen, /operator_terminal/);
      });
    }

    it("shows the same $? in PS1, from the start-up file's on", async () => {
      const log = await compare('bash', { '.bashrc': `PS1='$(echo $? >> ~/log)'; (exit 5)` }, ['false', 'true']);
      assert.equal(log, '5\n1\n0');
    });

    it("keeps the user's PS0", async () => {
      const shell = await start('bash', "PS0='before\\n'");
      await assertMarked(shell, 'echo after', 0);
      assert.match(shell.screen, /\nbefore\nafter\n/);
    });

    for (const options of ['', 'set -T;', 'shopt -s extdebug;']) {
      it(`runs a DEBUG trap for the same commands${options && ` after ${options}`}`, async () => {
        const trap = `trap 'echo "$? $BASH_COMMAND" >> ~/log # note' DEBUG`;
        const log = await compare('bash', { '.bashrc': `${options} PROMPT_COMMAND=': mine'; ${trap}` }, lines);
        assert.match(log, /3 : mine/);
      });
    }

    it('spares a DEBUG trap that is set later, from the next prompt on', async () => {
      await compare('bash', {}, [`trap 'echo "$BASH_COMMAND" >> ~/log' DEBUG`, ...lines]);
    });

    it('spares a DEBUG trap that replaces an earlier one', async () => {
      const rc = `trap 'echo "$BASH_COMMAND" >> ~/log' DEBUG`;
      await compare('bash', { '.bashrc': rc }, ['true', rc, ...lines]);
    });

    it('sets no trap of its own', async () => {
      assert.equal(await compare('bash', {}, ['true', '{ trap -p; echo none; } >> ~/log']), 'none');
    });

    for (const rc of ['set -u; unset PS1 PS2', 'set -a', 'set -eE; false && true', 'IFS=:; shopt -s nocasematch']) {
      it(`works in silence after "${rc}"`, async () => {
        const shell = await start('bash', rc);
        await assertMarked(shell, 'echo a:b', 0);
        assert.doesNotMatch(shell.screen, /bash: /);
        await compare('bash', { '.bashrc': rc }, ['env | grep -v ^PS[12]= | sort >> ~/log']);
      });
    }

    it("is not upset by the user's aliases and functions", async () => {
      const rc = 'alias local=false source=false true=false; printf() { :; }; history() { :; }; trap() { :; }';
      await assertMarked(await start('bash', rc), 'echo fine', 0);
    });

    it('keeps out of the trace of set -x', async () => {
      const shell = await start('bash', 'set -x');
      await assertMarked(shell, 'true', 0);
      assert.doesNotMatch(shell.screen, /operator_terminal/);
    });

    it('prints nothing stray with promptvars off', async () => {
      const shell = await start('bash', 'shopt -u promptvars');
      assert.deepEqual((await shell.run('false')).slice(0, 2), ['C', 'D;1']);
      assert.doesNotMatch(shell.screen, /operator_terminal/);
    });

    for (const change of ["='PS1=new'", "=('PS1=new')", "+=('PS1=new')"]) {
      it(`recovers from PROMPT_COMMAND${change} at the prompt`, async () => {
        const shell = await start('bash');
        shell.type(`PROMPT_COMMAND${change}\r`);
        await shell.until(() => shell.screen.endsWith('new'), 'the new prompt');
        await shell.run('true');
        await assertMarked(shell, 'false', 1);
      });
    }

    it('runs once after the array is renumbered, as direnv does it', async () => {
      const shell = await start('bash');
      await shell.run('PROMPT_COMMAND=(: "${PROMPT_COMMAND[@]}")');
      await assertMarked(shell, 'false', 1);
      await assertMarked(shell, 'true', 0);
    });

    it('marks continuation prompts', async () => {
      const marks = await (await start('bash')).run('echo "a\rb"');
      assert.deepEqual(marks.slice(0, 3), ['F', 'G', `E;echo "a\\x0ab";${NONCE}`]);
    });

    it('writes no marks into redirected output', async () => {
      const home = makeDirectory();
      const shell = await start('bash', '', { home });
      await shell.run('exec > log');
      await assertMarked(shell, 'echo only', 0);
      assert.equal(readFileSync(path.join(home, 'log'), 'utf8'), 'only\n');
    });
  });

  describe("bash's command lines", () => {
    const lines = ['echo a', 'echo a', ' echo secret', 'ls', 'echo a'];
    const cases: [rc: string, reported: (string | undefined)[]][] = [
      ['HISTCONTROL=', lines],
      ['HISTCONTROL=ignoredups', lines],
      ['HISTCONTROL=erasedups', lines],
      ['HISTCONTROL=ignorespace', ['echo a', 'echo a', undefined, 'ls', 'echo a']],
      ['HISTCONTROL=ignoreboth', ['echo a', 'echo a', undefined, 'ls', 'echo a']],
      ['HISTCONTROL=ignoreboth:erasedups', ['echo a', 'echo a', undefined, 'ls', 'echo a']],
      ['HISTCONTROL=ignoreboth HISTSIZE=1', ['echo a', 'echo a', undefined, 'ls', 'echo a']],
      [
        'HISTCONTROL=ignoreboth PROMPT_COMMAND="history -a; history -c; history -r"',
        ['echo a', 'echo a', undefined, 'ls', 'echo a'],
      ],
      ['HISTCONTROL=ignoreboth; trap : DEBUG', ['echo a', undefined, undefined, 'ls', 'echo a']],
      ['readonly HISTCONTROL=ignoreboth', ['echo a', undefined, undefined, 'ls', 'echo a']],
      ['HISTCONTROL=ignoredups HISTIGNORE=ls', ['echo a', 'echo a', ' echo secret', undefined, 'echo a']],
      ['HISTSIZE=1 HISTTIMEFORMAT="%F "', lines],
      ['PROMPT_COMMAND="history -a; history -c; history -r"', lines],
      ['HISTCONTROL=ignoredups HISTSIZE=0', lines.map(() => undefined)],
    ];
    for (const [rc, reported] of cases) {
      it(`are right or left out with ${rc}`, async () => {
        const shell = await start('bash', '', { home: makeDirectory({ '.bashrc': rc, '.bash_history': 'earlier' }) });
        for (const [index, line] of lines.entries()) {
          const marks = await shell.run(line);
          assert.equal(commandLineIn(marks), reported[index], `line ${index}`);
          assert.ok(marks.includes('C') && marks.includes('D;0'));
        }
      });
    }

    for (const control of ['ignoreboth', 'ignoreboth:erasedups', 'ignorespace:ignoredups']) {
      it(`leave the history, its file and HISTCONTROL=${control} as they are without us`, async () => {
        const rc = `export HISTCONTROL=${control}; PROMPT_COMMAND='history -a; echo $HISTCONTROL >> ~/log'`;
        const report = '{ history; cat "$HISTFILE"; trap -p; printenv HISTCONTROL; } >> ~/log';
        const subshell = '(echo a)';
        const typed = [
          ...lines,
          '',
          'echo a',
          '# note',
          '# note',
          subshell,
          subshell,
          'for i in 1',
          'do :; done',
          '!!',
        ];
        await compare('bash', { '.bashrc': rc, '.bash_history': 'echo a' }, [
          ...typed,
          report,
          report,
          'fc -ln -2 >> ~/log',
        ]);
      });
    }

    it('are right for a repeat after a completion, a key binding and Ctrl-L', async () => {
      const rc = `HISTCONTROL=ignoreboth; offer() { COMPREPLY=(a); }; complete -F offer echo; bind -x '"\\C-t": :'`;
      const shell = await start('bash', rc);
      await shell.run('echo a ');
      assert.equal(commandLineIn(await shell.run('echo \t\x14\x0c')), 'echo a ');
    });

    for (const options of ['set -aeu', 'set -x', 'set -ET; shopt -s extdebug', 'shopt -s nocasematch; IFS=e']) {
      it(`are right for a repeat, in silence, after "${options}"`, async () => {
        const shell = await start('bash', `HISTCONTROL=ignoreboth; ${options}`);
        for (const line of ['echo a | cat', 'echo a | cat', 'echo exec it', 'echo exec it'])
          await assertMarked(shell, line, 0);
        assert.doesNotMatch(shell.screen, /operator_terminal|DEBUG|bash: /);
      });
    }

    it('are withdrawn when the history leaves out one of several pasted commands', async () => {
      const shell = await start('bash', 'HISTCONTROL=ignoreboth');
      assert.equal(commandLineIn(await shell.press(paste('echo one\n echo hidden\necho three'))), '');
    });

    it('are left out while the history is off', async () => {
      const shell = await start('bash', 'HISTCONTROL=ignoredups');
      await shell.run('set +o history');
      assert.equal(commandLineIn(await shell.run('true')), undefined);
    });

    it('are right for a line recalled from the history', async () => {
      const shell = await start('bash');
      await shell.run('echo first');
      await shell.run('echo second');
      assert.equal(commandLineIn(await shell.run('\x10\x10')), 'echo first');
      assert.equal(commandLineIn(await shell.run('!! again')), 'echo first again');
    });

    it('cover several commands pasted at once', async () => {
      const marks = await (await start('bash')).press(paste('echo one\nfalse'));
      assert.equal(commandLineIn(marks), 'echo one\nfalse');
      assert.deepEqual(
        marks.filter((mark) => /^[CD]/.test(mark)),
        ['C', 'D;1'],
      );
    });
  });

  describe('over exec', () => {
    const files = logging('.bashrc', '.bash_profile', '.zshenv', '.zprofile', '.zshrc');
    const carried = [
      ['bash', 'exec bash'],
      ['bash', 'cd . && exec bash'],
      ['bash', 'exec "$SHELL" -l'],
      ['bash', 'again'],
      ['zsh', 'exec zsh'],
      ['zsh', 'cd . && exec ${SHELL} -l'],
      ['zsh', 'again'],
    ];
    for (const [name, line] of carried) {
      it(`${name} stays integrated after "${line}", and the new shell starts as it would have`, async () => {
        const withAlias = { ...files, [RC[name]]: `${files[RC[name]]}; alias again='exec zsh'` };
        const env = { SHELL: findTool(name), ENV: '~/env', ZDOTDIR: '~' };
        await compare(name, withAlias, [line, LOG_ENV], { env });

        const shell = await start(name, '', { home: makeDirectory(withAlias), env: { SHELL: env.SHELL } });
        for (let round = 0; round < (line === 'again' ? 1 : 2); round++) {
          const before = shell.marks.length;
          shell.type(`${line}\r`);
          await shell.until(() => /HasRich.*,B$/.test(shell.marks.slice(before).join()), 'the new prompt');
          await assertMarked(shell, 'false', 1);
        }
      });
    }

    for (const name of ['bash', 'zsh']) {
      it(`${name} leaves nothing to any other program`, async () => {
        const options = { env: { ZDOTDIR: '~' } };
        const inLine = `${LOG_ENV}; exec ${name}`;
        await compare(
          name,
          files,
          [`cd missing && exec ${name}`, LOG_ENV, `(exec ${name})`, 'exit', inLine, LOG_ENV],
          options,
        );
        // sh reports from its start-up file, because zsh turns the line feeds of lines typed ahead into returns.
        const reporting = { ...files, report: `${LOG_ENV}; exit` };
        assert.match(await compare(name, reporting, ['exec sh'], { env: { ZDOTDIR: '~', ENV: '~/report' } }), /^ENV=/m);
        await compare(name, files, [`exec ${name} -c '${LOG_ENV}'`], options);
      });
    }

    it('bash is not carried into POSIX mode with a function that it would refuse', async () => {
      const define = 'my-tool() { echo imported; }; export -f my-tool';
      assert.equal(await compare('bash', {}, [define, 'exec bash', 'my-tool >> ~/log']), 'imported');
    });
  });

  describe('how zsh starts', () => {
    const names = ['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout'];
    const files = logging(...names, ...names.map((name) => `own/${name}`));
    const state = ['{ setopt; echo "$- $HISTFILE ${ZDOTDIR-unset}"; } >> ~/log', LOG_ENV];

    for (const args of [[], ['-l'], ['--login', '-i']]) {
      it(`reads the same files with "${args.join(' ')}", also from an inherited ZDOTDIR`, async () => {
        await compare('zsh', files, state, { args });
        assert.match(await compare('zsh', files, state, { args, env: { ZDOTDIR: '~/own' } }), /^own\/.zshenv/);
      });
    }

    it('follows a ZDOTDIR that .zshenv sets', async () => {
      const log = await compare('zsh', { ...files, '.zshenv': 'ZDOTDIR=~/own' }, state, { args: ['-l'] });
      assert.match(log, /^own\/.zprofile\nown\/.zshrc\nown\/.zlogin\n/);
    });

    it("keeps that ZDOTDIR when .zshrc sources the editor's script, which assigns it", async () => {
      const rc = '[[ -z $VSCODE_SHELL_INTEGRATION ]] || ZDOTDIR=$USER_ZDOTDIR';
      await compare('zsh', { ...files, '.zshenv': 'ZDOTDIR=~/own', 'own/.zshrc': rc }, state, { args: ['-l'] });
    });

    it('reads them all when the path of the scripts has a byte that it misreads in ZDOTDIR', async () => {
      const scripts = path.join(makeDirectory(), 'テスト');
      cpSync(SCRIPTS, scripts, { recursive: true });
      await compare('zsh', files, state, { scripts }, false);
    });

    it('reads nothing with -f', async () => {
      await compare('zsh', files, state, { args: ['-f'] }, false);
    });

    it('reads .zshenv at top level', async () => {
      const changed = { ...files, '.zshenv': 'typeset kept=1; setopt no_rcs' };
      assert.equal(await compare('zsh', changed, ['echo $kept >> ~/log']), '1');
    });
  });

  describe("zsh's prompt code", () => {
    const variants = [
      'precmd_functions=(mine); preexec_functions=(); mine() { PS1="> " }',
      'precmd() { PS1="> " }',
      'setopt no_unset ksh_arrays sh_word_split warn_create_global no_clobber err_return',
      'emulate sh; setopt prompt_percent',
      'setopt hist_ignore_space hist_ignore_dups',
    ];
    for (const rc of variants) {
      it(`works in silence after "${rc}"`, async () => {
        const shell = await start('zsh', rc);
        await assertMarked(shell, ' echo a; false', 1);
        await assertMarked(shell, ' echo a; false', 1);
        assert.doesNotMatch(shell.screen, /operator_terminal|zsh:/);
      });
    }

    it('exports nothing under all_export', async () => {
      await compare('zsh', { '.zshenv': 'setopt all_export', '.zshrc': 'PS1="> "' }, ['true', LOG_ENV]);
    });

    it('sees the same $?, $_ and pipestatus', async () => {
      const note = 'echo "$? $_ $pipestatus" >> ~/log';
      const rc = `setopt prompt_subst; precmd() { ${note} }; PS1='$(echo $? >> ~/log)'; (exit 5)`;
      await compare('zsh', { '.zshrc': rc }, ['sh -c "exit 3" last', '', 'false | true', note, 'false word', note]);
    });

    it("reports a command's own status when Ctrl-C cuts a hook short, and leaves it in $?", async () => {
      const hook = `precmd() { [[ -e slow ]] && rm slow && sh -c 'echo "in the hook"; exec sleep 600' }`;
      const shell = await start('zsh', hook);
      shell.type('touch slow; (exit 7)\r');
      await shell.until(() => shell.screen.includes('in the hook'), 'the hook');
      shell.type('\x03');
      await shell.until(() => shell.marks.includes('D;7'), 'the end of the command');
      await assertMarked(shell, '(exit $?)', 7);
    });

    it('does not end a command that reads a line with vared', async () => {
      const shell = await start('zsh');
      shell.type("vared -c -p $'\\x61sk' answer; (exit 7)\r");
      await shell.until(() => shell.screen.endsWith('ask'), 'the question');
      assert.equal((await shell.run('yes'))[0], 'D;7');
    });

    it("leaves the user's scheduled commands alone", async () => {
      const rc = 'zmodload zsh/sched; sched +9:00 mine';
      const note = 'print -l ${${zsh_scheduled_events:#*operator*}##*:} >> ~/log';
      assert.equal(await compare('zsh', { '.zshrc': rc }, ['true', '', 'true', note]), 'mine');
    });

    it('recovers from precmd_functions=() at the prompt', async () => {
      const shell = await start('zsh');
      shell.type("precmd_functions=(); PS1=$'\\x6eew'\r");
      await shell.until(() => shell.screen.endsWith('new'), 'the new prompt');
      await shell.run('true');
      await assertMarked(shell, 'false', 1);
    });
  });

  describe('how fish starts', () => {
    const files = logging(RC.fish, '.config/fish/conf.d/z.fish', 'data/fish/vendor_conf.d/a.fish');
    const state = [
      'printf "%s\\n" $fish_function_path $fish_complete_path $__fish_vendor_confdirs >> ~/log',
      'functions __fish_set_locale fish_config | string match -v "#*" >> ~/log',
      LOG_ENV,
    ];

    for (const args of [[], ['-l'], ['--private']]) {
      it(`reads the same files and searches the same directories with "${args.join(' ')}"`, async () => {
        await compare('fish', files, state, { args });
        assert.match(await compare('fish', files, state, { args, env: { XDG_DATA_DIRS: '~/data' } }), /a\.fish/);
      });
    }

    it('reads nothing with --no-config', async () => {
      await compare('fish', files, [LOG_ENV], { args: ['--no-config'] }, false);
    });

    it('loads through vendor_conf.d alone, keeping what conf.d added to XDG_DATA_DIRS', async () => {
      const scripts = path.join(makeDirectory(), 'shell');
      cpSync(SCRIPTS, scripts, { recursive: true, filter: (file) => !file.endsWith('vendor_functions.d') });
      const adding = { '.config/fish/conf.d/add.fish': 'set -gx XDG_DATA_DIRS /a:$XDG_DATA_DIRS' };
      await compare('fish', adding, state, { scripts, env: { XDG_DATA_DIRS: '/b' } });
    });
  });

  describe("fish's prompt code", () => {
    it('sees the same $status and $pipestatus', async () => {
      const shell = await start('fish', 'function fish_prompt; echo "<$status $pipestatus>"; end');
      await shell.run('sh -c "exit 3" | false');
      assert.match(shell.screen, /<1 3 1>$/);
    });

    it("is the user's own function while a command runs", async () => {
      const files = { '.config/fish/functions/fish_prompt.fish': 'function fish_prompt; echo mine; end' };
      await compare('fish', files, ['true', 'functions fish_prompt | string match -v "#*" >> ~/log']);
    });

    it('is marked even when it prints nothing', async () => {
      await assertMarked(await start('fish', 'function fish_prompt; end'), 'false', 1);
    });

    it('may wrap the prompt from an event of its own', async () => {
      const wrap = 'functions -c fish_prompt inner; function fish_prompt; inner; end';
      const shell = await start('fish', `function once --on-event fish_prompt; functions -e once; ${wrap}; end`);
      await assertMarked(shell, 'false', 1);
      await assertMarked(shell, 'true', 0);
    });
  });
});
