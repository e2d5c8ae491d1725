import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from './command';
import { scratchDir } from './workspace';

// The user's own settings, such as commit signing or hooks, must not apply.
const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

/** A repository on branch `main` that lasts until the run ends. */
export class GitRepository {
  readonly dir = scratchDir('repository');
  readonly url = pathToFileURL(this.dir).href;

  constructor() {
    this.git('init', '--initial-branch=main');
    this.git('config', 'user.name', 'Lab');
    this.git('config', 'user.email', 'lab@example.com');
  }

  write(path: string, content: string): void {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** Commits every change in `dir` and returns the sha. Throws when nothing has changed. */
  commit(message: string): string {
    this.git('add', '--all');
    this.git('commit', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** Adds a commit that undoes the last one, and returns its sha. */
  revert(): string {
    this.git('revert', '--no-edit', 'HEAD');
    return this.git('rev-parse', 'HEAD');
  }

  git(...args: string[]): string {
    return run('git', args, { cwd: this.dir, env: NO_USER_CONFIG }).trimEnd();
  }
}
