export const VERSION = /^v1\.([1-9]\d*)\.(0|[1-9]\d*)(?:-rc\d+)?\+rke2r[1-9]\d*$/;

/** Whether a release is `v1.<minor>.<patch>` or later. A malformed one, refused elsewhere, counts as new. */
export function isAtLeast(version: string, minor: number, patch: number): boolean {
  const [, ownMinor = Infinity, ownPatch = 0] = VERSION.exec(version)?.map(Number) ?? [];
  return ownMinor > minor || (ownMinor === minor && ownPatch >= patch);
}
