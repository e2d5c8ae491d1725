import type { SyncPolicy } from 'cdk8s-gitops';

/** Where the teams keep their manifests and charts. */
export const APPS = { repoURL: 'https://git.example.com/platform/apps.git', targetRevision: 'HEAD' };

export const AUTOMATED: SyncPolicy = {
  automated: { prune: true, selfHeal: true, allowEmpty: false },
  syncOptions: ['CreateNamespace=true', 'PrunePropagationPolicy=foreground', 'PruneLast=true'],
};
