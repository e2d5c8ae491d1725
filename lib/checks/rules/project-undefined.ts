import { finalSpecOf, isTemplated } from '../../manifest/argocd';
import { textAt } from '../../manifest/json';
import { didYouMean, quote } from '../../manifest/suggest';
import type { Rule } from '../rule';

export const projectUndefined: Rule = {
  id: 'project-undefined',
  severity: 'error',
  summary: 'An Application names a project that is not declared.',
  check(fleet, report) {
    for (const resource of fleet.hubResources) {
      const spec = finalSpecOf(resource);
      const project = textAt(spec?.value, 'project');
      if (!spec || !project || isTemplated(resource, project) || fleet.projectNames.has(project)) continue;
      const declare = `Add an AppProject, or declare one that exists elsewhere: AppProject.fromName(app, ${quote(project)}).`;
      report(resource, {
        path: [...spec.path, 'project'],
        message: `No project is called ${quote(project)}, so Argo CD would not sync this.`,
        fix: didYouMean(project, fleet.projectNames, declare),
      });
    }
  },
  cases: [],
};
