import { mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Diff } from '../../analysis/diff';
import { InputError } from '../../core/manifest/input-error';
import { withScratch } from '../../io/files/scratch';
import { checkoutsOf, finderOf } from '../../io/git/checkouts';
import { Repository } from '../../io/git/repository';
import { workingTree } from '../../io/git/working-tree';
import { type Input, loadInput } from '../../io/input';
import { sideOf } from '../../io/input/side';
import { formatRecord, RECORD_FILE } from '../../io/output/record';
import { writeOutput } from '../../io/output/writer';
import type { ReadSide } from '../shared/rendered-diff';
import { saveFiles } from './files';
import { type FinishedOutput, readFinishedOutput } from './finished-output';
import { mayHaveMovedFrom, refuseOtherFleet } from './fleet-identity';
import { GitOpsCheckout } from './gitops-checkout';
import type { PublishJournal, WantedFiles } from './journal';
import { dangerOf, removalOf } from './loss';
import { messageOf } from './message';
import { type PublishedOutput, PublishedOutputs, trailersOf } from './published-outputs';
import { refuseDamagedPrevious } from './record-faults';
import { refuseOtherRepository } from './remotes';

export interface PublishOptions {
  readonly dryRun?: boolean;
  readonly allowDeletions?: boolean;
  readonly replace?: boolean;
  readonly separateFleet?: boolean;
  readonly push?: boolean;
}

export interface PublishHost {
  readonly env: NodeJS.ProcessEnv;
  readonly compare: (before: ReadSide, after: ReadSide) => Promise<Diff>;
  readonly show: (diff: Diff) => void;
  readonly note: (line: string) => void;
  readonly warn: (text: string) => void;
}

/** The output, against the one at `path` in the last commit. */
interface Comparison {
  readonly path: string;
  readonly isMove: boolean;
  readonly diff: Diff;
  readonly loss?: string;
}

/** Commits an output to a checkout. The commit is worked out in a copy, so that a refusal changes nothing. */
export async function publish(dist: string, folder: string, options: PublishOptions, host: PublishHost): Promise<void> {
  const output = readFinishedOutput(dist, host.env);
  const checkout = new GitOpsCheckout(folder, host.env);
  refuseOtherRepository(checkout, output.record);
  checkout.refuseEscape(output.path);
  await checkout.exclusively(async (journal) => {
    await withScratch(async (scratch) => {
      try {
        await new Publication(output, checkout, journal, scratch, host).run(options);
      } catch (error) {
        if (!(error instanceof Error)) throw error;
        // A fault in a file of the output is mended there, and not in the checkout.
        const message = output.files.reduce(
          (text, { path }) => text.replaceAll(join(scratch, 'new', output.path, path), () => join(dist, path)),
          error.message,
        );
        throw new InputError(message.replaceAll(join(scratch, 'new'), folder).replaceAll(join(scratch, 'old'), folder));
      }
    });
    if (!options.push || options.dryRun) return;
    checkout.push();
    host.note(`Pushed ${checkout.branch}.`);
  });
}

class Publication {
  /** The last commit, and the same with the output in it. */
  private readonly trees: Record<'old' | 'new', string>;
  private readonly index: string;
  private readonly published: PublishedOutputs;

  constructor(
    private readonly output: FinishedOutput,
    private readonly checkout: GitOpsCheckout,
    private readonly journal: PublishJournal,
    scratch: string,
    private readonly host: PublishHost,
  ) {
    this.trees = { old: join(scratch, 'old'), new: join(scratch, 'new') };
    this.index = join(scratch, 'index');
    this.published = new PublishedOutputs(checkout.git, this.trees.old);
  }

  async run(options: PublishOptions): Promise<void> {
    const { dryRun } = options;
    const { checkout, output, journal, host, index, trees } = this;
    const { git } = checkout;
    const head = git.treeOf('HEAD');
    for (const tree of Object.values(trees)) git.export(head, tree);
    const previous = this.published.at(output.path);
    if (previous) refuseDamagedPrevious({ ...previous, folder: join(trees.old, output.path) }, output);
    const wanted = this.wantedFiles(previous);
    checkout.refuseEdited(trees.old, wanted, journal);
    for (const path of this.write(trees.new)) {
      host.warn(`${posix.join(output.path, path)} is applied with its folder, but synthesis did not write it.`);
    }
    git.run(['read-tree', head ?? '--empty'], { index });
    const oldTree = head ?? git.run(['write-tree'], { index });
    checkout.stage(wanted, trees.new, index);
    const newTree = git.run(['write-tree'], { index });
    checkout.refuseStaged(oldTree, newTree, wanted, journal);

    if (newTree === oldTree) {
      if (journal.wasInterrupted && !dryRun) this.update(wanted);
      host.note(`Nothing to publish: ${checkout.folder} is up to date.`);
      return;
    }
    if (previous && !options.replace) refuseOtherFleet(join(checkout.folder, output.path), previous, output);
    const diff = await this.review(previous, options);
    if (dryRun) {
      host.note('This was a dry run, so nothing is committed.');
      return;
    }

    this.update(wanted, () => checkout.commit(index, messageOf(diff, trailersOf(output))));
    host.note(`Committed ${git.run(['rev-parse', '--short', 'HEAD'])} to ${checkout.branch}.`);
  }

  /** Shows what Argo CD will do, and refuses what it may delete. */
  private async review(
    previous: PublishedOutput | undefined,
    { allowDeletions, replace, separateFleet }: PublishOptions,
  ): Promise<Diff> {
    const { output, host, trees } = this;
    const after = this.sideAt(trees.new, output.path, refuseUnreadable);
    const compare = async (path: string, isMove: boolean): Promise<Comparison> => {
      const diff = await host.compare(this.sideAt(trees.old, path), after);
      const removal = previous && !isMove && !replace ? removalOf(previous, output) : undefined;
      return { path, isMove, diff, loss: dangerOf(diff) ?? removal };
    };
    // Argo CD syncs the old folder until someone applies the new roots, and then prunes what the new one lacks.
    const others = separateFleet ? [] : this.published.addedSince(output.path);
    const moves = others.filter((other) => mayHaveMovedFrom(other, output)).map(({ path }) => compare(path, true));
    const inPlace = previous ? [compare(output.path, false)] : [];
    const comparisons = await Promise.all([...inPlace, ...moves]);
    const losses = comparisons.filter((each) => each.loss);
    const chosen = losses[0] ?? comparisons[0] ?? (await compare(output.path, false));
    // One option allows every loss, so each is shown.
    for (const each of [chosen, ...losses.slice(1)]) {
      if (each.isMove)
        host.note(`The fleet may have moved from ${each.path} to ${output.path}, so the two are compared.`);
      host.show(each.diff);
    }
    const { path, isMove, diff, loss } = chosen;
    if (loss && !allowDeletions) {
      const other = isMove ? ` If ${path} is another fleet, add --separate-fleet.` : '';
      throw new InputError(
        `${loss}, so nothing is published. If that is what you want, add --allow-deletions.${other}`,
      );
    }
    if (isMove) host.note(`${path} stays. After a move, apply the roots of ${output.path}, and then remove it.`);
    return diff;
  }

  /** The content for each file of the old and the new record, by its path in the repository. */
  private wantedFiles(previous: PublishedOutput | undefined): WantedFiles {
    const { record, files, path } = this.output;
    const published = previous?.record.files ?? [];
    const entries: [string, string | undefined][] = [
      ...published.map((file): [string, undefined] => [file, undefined]),
      ...files.map((file): [string, string] => [file.path, file.content]),
      [RECORD_FILE, formatRecord(record)],
    ];
    return new Map([
      ...this.journal.paths.map((file): [string, undefined] => [file, undefined]),
      ...entries.map(([file, content]): [string, string | undefined] => [posix.join(path, file), content]),
    ]);
  }

  private write(top: string): string[] {
    return writeOutput(join(top, this.output.path), this.output.files, this.output.record).unmanaged;
  }

  /** Brings the working tree and its index up to date. If the commit fails, as when a hook refuses, it goes back. */
  private update(wanted: WantedFiles, commit?: () => void): void {
    const { checkout, journal } = this;
    const restore = saveFiles(checkout.git.top, this.output.path, wanted.keys());
    journal.add(wanted);
    this.write(checkout.git.top);
    try {
      commit?.();
    } catch (error) {
      // What an interrupted run left is nothing to go back to. The journal lets the next run go on from here.
      if (!journal.wasInterrupted) {
        restore();
        journal.clear();
      }
      throw error;
    }
    checkout.catchUp(wanted);
    journal.clear();
  }

  /** The whole tree is the repository, so that files outside the output count. */
  private sideAt(tree: string, folder: string, inspect?: (input: Input) => void): ReadSide {
    const path = join(tree, folder);
    mkdirSync(path, { recursive: true });
    const input = loadInput([path]);
    inspect?.(input);
    const url = this.output.record.repository?.url;
    const { git, branch } = this.checkout;
    const synced = [this.output.record.repository?.revision ?? ''];
    const own = new Repository(workingTree(tree), git, { branches: [branch, ...synced], synced });
    return {
      input,
      side: sideOf(path, input, checkoutsOf([finderOf(own, [...git.remoteUrls(), url ?? []].flat())]), {
        trees: [own.given],
        remoteUrls: [],
      }),
    };
  }
}

/** One such file stops its whole folder from syncing, or has its objects pruned. */
function refuseUnreadable({ skipped }: Input): void {
  const broken = skipped.find(({ severity }) => severity === 'error');
  if (broken)
    throw new InputError(
      `Nothing is published, because of ${broken.file}:${broken.line}. ${broken.reason} ${broken.fix}`,
    );
}
