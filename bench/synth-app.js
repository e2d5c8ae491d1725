// One synthesis, as a process of its own: node synth-app.js ours|stock OUTDIR APPLICATIONS CHARTS
const [, , library, outdir, applications, charts] = process.argv;
const { ApiObject, App, Chart } = require('cdk8s');
const gitops = library === 'ours' ? require('../build/lib') : undefined;

const app = gitops ? new gitops.GitOpsApp({ outdir }) : new App({ outdir });
const scopes = Array.from({ length: Number(charts) }, (_, index) => new Chart(app, `chart-${index}`));
scopes.slice(1).forEach((chart, index) => chart.addDependency(scopes[index]));

for (let index = 0; index < Number(applications); index++) {
  const name = `app-${index}`;
  const scope = scopes[index % scopes.length];
  const spec = {
    project: 'default',
    source: {
      repoURL: 'https://git.example.com/apps.git',
      targetRevision: 'main',
      path: `apps/${name}`,
      helm: { valuesObject: { replicaCount: 3, image: { tag: '1.2.3' } } },
    },
    destination: { server: 'https://kubernetes.default.svc', namespace: name },
    syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions: ['CreateNamespace=true'] },
  };
  if (gitops) new gitops.Application(scope, name, spec);
  else
    new ApiObject(scope, name, {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name, namespace: 'argocd' },
      spec,
    });
}
app.synth();

const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
console.log(`${(userCPUTime + systemCPUTime) / 1e6} ${maxRSS / 1024}`);
