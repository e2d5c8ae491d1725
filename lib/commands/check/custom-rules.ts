import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { inspect } from 'node:util';
import * as v from 'valibot';
import { CUSTOM_RULES, type CustomRule } from '../../analysis/checks/custom';
import { InputError } from '../../core/manifest/input-error';

/** The list that a module exports: as itself, as `rules`, or as its default. */
export function loadRules(file: string): readonly CustomRule[] {
  const path = resolve(file);
  if (!existsSync(path)) throw new InputError(`${file}: There is no such file. Give --rules a JavaScript module.`);
  const load: (path: string) => { rules?: CustomRule[]; default?: CustomRule[] } & CustomRule[] = createRequire(path);
  let rules: CustomRule[];
  try {
    const exported = load(path);
    rules = exported.rules ?? exported.default ?? exported;
  } catch (error) {
    const [cause = ''] = String(error).split('\n');
    throw new InputError(`${file}${lineIn(error, path)}: The rules cannot be loaded: ${cause}. Mend the module.`);
  }
  const [issue] = v.safeParse(CUSTOM_RULES, rules).issues ?? [];
  if (!issue) return rules;
  throw new InputError(
    `${file}: What it exports is not valid, at rules.${v.getDotPath(issue) ?? ''}: ${issue.message}`.replace(
      'rules.:',
      'rules:',
    ),
  );
}

/** Such as `:12`, if the error's stack names a line of the file. */
function lineIn(error: unknown, path: string): string {
  const [, after = ''] = inspect(error).split(path);
  return /^:\d+/.exec(after)?.[0] ?? '';
}
