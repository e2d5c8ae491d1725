import { SecretValue } from '../secrets/secret-value';

/** A secret in HashiCorp Vault. It is written as a placeholder that argocd-vault-plugin replaces. */
export class VaultSecret extends SecretValue {
  /**
   * @param path The API path. In a KV version 2 engine it includes `data/`, as in `kv/data/clusters/prod`.
   * @param key The field of that secret.
   */
  constructor(path: string, key: string) {
    // The plugin's grammar has no escapes.
    if (![path, key].every((part) => /^[^#|<>"\\\s]+$/.test(part))) {
      throw new Error(
        `argocd-vault-plugin cannot read key ${JSON.stringify(key)} of ${JSON.stringify(path)}. ` +
          'Use a path and a key that are not empty and hold no white space, quote, backslash, "#", "|", "<" or ">".',
      );
    }
    super(`<path:${path}#${key}>`);
  }
}
