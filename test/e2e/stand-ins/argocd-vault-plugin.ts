// Stands in for `argocd-vault-plugin generate DIR` 1.18.1: AppRole logins, KV version 2, inline placeholders, no modifiers.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';

const PLACEHOLDER = /<path:([^#]+?)#([^#]+?)(?:#([^#]+?))??>/g;

/** An Application's `plugin.env` overrides every setting. Names are compared in lower case. */
function setting(name: string): string | undefined {
  const wanted = `argocd_env_${name.toLowerCase()}`;
  const override = Object.entries(process.env).find(([key]) => key.toLowerCase() === wanted);
  return override?.[1] ?? process.env[name];
}

async function vault<T>(path: string, request: RequestInit): Promise<T> {
  const response = await fetch(`${setting('VAULT_ADDR')}/v1/${path}`, request);
  if (!response.ok) throw new Error(`Error making API request to ${path}. Code: ${response.status}`);
  return JSON.parse(await response.text());
}

async function logIn(): Promise<string> {
  if (setting('AVP_TYPE') !== 'vault') throw new Error('Must provide a supported Vault Type');
  if (setting('AVP_AUTH_TYPE') !== 'approle') throw new Error('Must provide a supported Authentication Type');
  const login = { role_id: setting('AVP_ROLE_ID'), secret_id: setting('AVP_SECRET_ID') };
  if (!login.role_id || !login.secret_id) throw new Error('AVP_ROLE_ID and AVP_SECRET_ID cannot be empty');
  const path = `${setting('AVP_MOUNT_PATH') ?? 'auth/approle'}/login`;
  const { auth } = await vault<{ auth: { client_token: string } }>(path, {
    method: 'PUT',
    body: JSON.stringify(login),
  });
  return auth.client_token;
}

async function replaceInText(text: string, token: string): Promise<string> {
  const values = new Map<string, string>();
  for (const [placeholder, path, key = '', version = '0'] of text.matchAll(PLACEHOLDER)) {
    const { data } = await vault<{ data: { data: Record<string, string> } }>(`${path}?version=${version}`, {
      headers: { 'X-Vault-Token': token },
    });
    const value = data.data[key];
    if (value === undefined) throw new Error(`missing Vault value for placeholder ${placeholder}`);
    values.set(placeholder, value);
  }
  return text.replace(PLACEHOLDER, (placeholder) => values.get(placeholder) ?? placeholder);
}

/** Map keys, and lists directly inside lists, stay as they are. */
async function replaceIn(value: unknown, token: string): Promise<unknown> {
  if (typeof value === 'string') return replaceInText(value, token);
  if (Array.isArray(value))
    return Promise.all(value.map((item) => (Array.isArray(item) ? item : replaceIn(item, token))));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(async ([key, item]) => [key, await replaceIn(item, token)]);
  return Object.fromEntries(await Promise.all(entries));
}

async function main([command, dir]: string[]): Promise<void> {
  if (command !== 'generate' || !dir) throw new Error('<path> argument required to generate manifests');
  const files = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((file) => /\.(ya?ml|json)$/.test(file));
  if (files.length === 0) throw new Error(`no YAML or JSON files were found in ${dir}`);
  const documents = files.flatMap((file) => [...parseAllDocuments(readFileSync(join(dir, file), 'utf8'))]);
  const token = await logIn();
  for (const document of documents)
    console.log(`${stringify(await replaceIn(document.toJS(), token), { version: '1.1' })}---`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});
