import type { Statement, Term } from './syntax';

/** The paths from the top of the parameters that statements name, each once. */
export function fieldsIn(statements: readonly Statement[]): string[][] {
  const paths = new Map<string, string[]>();

  function visitTerm(term: Term, isDotRoot: boolean): void {
    if (term.kind === 'pipeline') {
      for (const part of term.commands.flatMap(({ head, args }) => [head, ...args])) visitTerm(part, isDotRoot);
    } else if (term.kind === 'fields') {
      const { of, names } = term;
      const isRoot = of.kind === 'dot' ? isDotRoot : of.kind === 'variable' && of.name === '$';
      if (isRoot) paths.set(names.join('.'), [...names]);
      else visitTerm(of, isDotRoot);
    }
  }

  function visit(body: readonly Statement[], isDotRoot: boolean): void {
    for (const statement of body) {
      if (statement.kind === 'pipeline') visitTerm(statement, isDotRoot);
      if (statement.kind === 'template' && statement.pipeline) visitTerm(statement.pipeline, isDotRoot);
      if (!('otherwise' in statement)) continue;
      for (const branch of statement.kind === 'range' ? [statement] : statement.branches) {
        visitTerm(branch.pipeline, isDotRoot);
        visit(branch.body, isDotRoot && statement.kind === 'if');
      }
      visit(statement.otherwise, isDotRoot);
    }
  }

  visit(statements, true);
  return [...paths.values()];
}
