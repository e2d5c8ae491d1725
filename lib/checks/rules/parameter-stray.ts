import { strayMarkerProblems } from '../../gotemplate/marker';
import type { Rule } from '../rule';

export const parameterStray: Rule = {
  id: 'parameter-stray',
  severity: 'error',
  summary: 'A typed template parameter is used outside its template.',
  check(fleet, report) {
    for (const resource of fleet.resources) {
      for (const problem of strayMarkerProblems(resource.object)) report(resource, problem);
    }
  },
  cases: [],
};
