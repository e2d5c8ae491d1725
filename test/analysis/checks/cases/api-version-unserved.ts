import type { Case } from '../case';
import { manifest, widgetCrd } from '../samples';

export const cases: Case[] = [
  ...[
    ['PodDisruptionBudget', 'policy/v1beta1', 'policy/v1'],
    ['Ingress', 'extensions/v1beta1', 'networking.k8s.io/v1'],
    ['Deployment', 'v1', 'apps/v1'],
    ['Service', 'apps/v1', 'serving.knative.dev/v1'],
  ].map(([kind = '', wrong = '', right = '']) => ({
    field: '/apiVersion',
    fleet: (bad: boolean) => [manifest(bad ? wrong : right, kind)],
  })),
  { field: '/kind', fleet: (bad) => [manifest('v1', bad ? 'Configmap' : 'Config')] },
  ...['ＣｏｎｆｉｇＭａｐ', ' ConfigMap '].map((kind) => ({
    field: '/kind',
    fleet: (bad: boolean) => [manifest('v1', bad ? kind : 'ConfigMap')],
  })),
  { field: '/apiVersion', fleet: (bad) => [widgetCrd(), manifest(`example.com/${bad ? 'v1beta1' : 'v1'}`, 'Widget')] },
];
