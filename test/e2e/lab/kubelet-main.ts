// The program behind SimulatedNode. It sends heartbeats, reports its pods as running and confirms their deletion.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from './resources';

interface Pod extends KubeObject {
  status: { phase: string; conditions?: { type: string; status: string }[] };
}

const HEARTBEAT_MS = 3000;
const POD_POLL_MS = 500;
const { SERVER = '', TOKEN = '', NODE_NAME = '' } = process.env;

async function call(method: 'GET' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<string> {
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const response = await fetch(`${SERVER}/api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${TOKEN}`, 'Content-Type': type },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
  return text;
}

async function heartbeat(): Promise<void> {
  const ready = { type: 'Ready', status: 'True', reason: 'KubeletReady', lastHeartbeatTime: new Date() };
  await call('PATCH', `nodes/${NODE_NAME}/status`, { status: { conditions: [ready] } });
}

async function syncPods(): Promise<void> {
  const { items }: { items: Pod[] } = JSON.parse(await call('GET', `pods?fieldSelector=spec.nodeName=${NODE_NAME}`));
  for (const { metadata, spec, status } of items) {
    const path = `namespaces/${metadata.namespace}/pods/${metadata.name}`;
    if (metadata.deletionTimestamp) {
      await call('DELETE', path, { gracePeriodSeconds: 0 });
    } else if (spec?.restartPolicy !== 'Always') {
      if (status.phase !== 'Succeeded') await call('PATCH', `${path}/status`, { status: { phase: 'Succeeded' } });
    } else if (!status.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True')) {
      const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: new Date() }];
      await call('PATCH', `${path}/status`, { status: { phase: 'Running', conditions } });
    }
  }
}

async function repeat(step: () => Promise<void>, intervalMs: number): Promise<never> {
  for (;;) {
    await step().catch(console.error);
    await sleep(intervalMs);
  }
}

void repeat(heartbeat, HEARTBEAT_MS);
void repeat(syncPods, POD_POLL_MS);
