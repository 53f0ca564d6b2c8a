import { request } from '../api/request.js';
import type { DateOrder, ImportSheetsMutation, SheetFile } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { identityOf } from '../modeling/parts.js';
import { decoded, ownEncodingOf } from '../ui/file-text.js';

const IMPORT = graphql(`
  mutation ImportSheets(
    $files: [SheetFile!]!
    $model: String!
    $validFrom: Instant
    $namespace: String
    $sourceNamespace: String
    $targetNamespace: String
    $profile: String
    $dateOrder: DateOrder
    $add: Boolean!
    $goodRowsOnly: Boolean!
    $dryRun: Boolean! = true
    $correct: Boolean! = false
    $confirmRemoval: Boolean! = false
    $reason: String
    $rows: Int! = 1000
    $remarked: Boolean! = true
  ) {
    importSheets(
      files: $files
      model: $model
      validFrom: $validFrom
      namespace: $namespace
      sourceNamespace: $sourceNamespace
      targetNamespace: $targetNamespace
      profile: $profile
      dateOrder: $dateOrder
      add: $add
      goodRowsOnly: $goodRowsOnly
      dryRun: $dryRun
      correct: $correct
      confirmRemoval: $confirmRemoval
      reason: $reason
    ) {
      profile
      profileData
      warnings
      refusals {
        code
        message
      }
      counts {
        taken
        skipped
        refused
      }
      removal {
        removed
        of
        isMost
      }
      tabs {
        file
        name
        kind
        headerRow
        skipped
        problems
        warnings
        counts {
          taken
          skipped
          refused
        }
        columns {
          letter
          heading
          roles
        }
        roles {
          role
          label
        }
        values {
          role
          value
        }
        sample {
          row
          cells
        }
      }
      refused: rows(first: 1000, remarked: true, outcomes: [REFUSED]) {
        ...Row
      }
      rows(first: $rows, remarked: $remarked) {
        ...Row
      }
      flowChangeCount
      flowChanges(first: 200) {
        kind
        job
        text
        validFrom
      }
      result {
        commit
        proposal {
          id
        }
        changeCount
        changes(first: 200) {
          ...ModelChange
        }
        newNodeCount
        newNodes(first: 200) {
          ...NewNode
        }
      }
    }
  }
`);

graphql(`
  fragment Row on SheetRow {
    file
    tab
    row
    outcome
    reason
  }
`);

export type Reading = ImportSheetsMutation['importSheets'];
export type Tab = Reading['tabs'][number];

export interface Upload extends SheetFile {
  /** Tells this copy from an earlier one of the same name. */
  readonly id: number;
  readonly size: number;
  /** The bytes of a text file whose encoding the user has to name. */
  readonly undecoded: Uint8Array | null;
}

/** All that settles what the files are read as. An empty text is no choice. */
export interface Settings {
  readonly model: string;
  readonly validFrom: string;
  readonly namespace: string;
  readonly sourceNamespace: string;
  readonly targetNamespace: string;
  readonly dateOrder: DateOrder | '';
  readonly profile: string;
  readonly add: boolean;
  readonly goodRowsOnly: boolean;
}

export const NO_SETTINGS: Settings = {
  ...{ model: '', validFrom: '', namespace: '', sourceNamespace: '', targetNamespace: '' },
  ...{ dateOrder: '', profile: '', add: false, goodRowsOnly: false },
};

export interface Question {
  readonly files: readonly Upload[];
  readonly settings: Settings;
}

export const MOST_MB = 20;
/** The most rows that one import can have. */
const ALL_ROWS = 250_000;
/** Lets the columns show before a model is named. Nothing is submitted under it. */
const UNNAMED = 'unnamed';

let uploads = 0;

/** The first bytes of XLSX, of the older workbooks and of PDF, which are no text. */
const BINARY_START = /^(PK\p{Cc}|ÐÏ|%PDF)/u;

function needsEncoding(bytes: Uint8Array): boolean {
  if (BINARY_START.test(String.fromCharCode(...bytes.subarray(0, 4)))) return false;
  const text = decoded(bytes, ownEncodingOf(bytes));
  // UTF-16 with no byte order mark can be valid UTF-8, with a NUL beside each letter.
  return text === null || text.slice(0, 2).includes('\0');
}

/** Read at once, since a browser refuses a file that has been saved again since it was picked. */
export async function uploadOf(file: File): Promise<Upload> {
  const content = await base64Of(file);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const undecoded = needsEncoding(bytes) ? bytes : null;
  return { id: ++uploads, name: file.name, size: file.size, content, undecoded };
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () =>
      reject(new Error(`${file.name} cannot be read. If it is a folder, drop the files in it.`));
    reader.onload = () => resolve(/;base64,(.*)$/.exec(reader.result as string)?.[1] ?? '');
    reader.readAsDataURL(file);
  });
}

async function run({ files, settings }: Question, more: object, signal?: AbortSignal): Promise<Reading> {
  const given = (text: string): string | null => text.trim() || null;
  const variables = {
    ...settings,
    files: files.map(({ name, content, encoding }) => ({ name, content, encoding })),
    model: given(settings.model) ?? UNNAMED,
    validFrom: given(settings.validFrom),
    namespace: given(settings.namespace),
    sourceNamespace: given(settings.sourceNamespace),
    targetNamespace: given(settings.targetNamespace),
    dateOrder: settings.dateOrder || null,
    ...more,
  };
  return (await request(IMPORT, variables, signal)).importSheets;
}

export const preview = (question: Question, signal?: AbortSignal): Promise<Reading> =>
  run(question, {}, signal);

export async function everyRow(question: Question): Promise<Reading['rows']> {
  return (await run(question, { rows: ALL_ROWS, remarked: false })).rows;
}

/** Null, with nothing sent, if the files would no longer do what was previewed. */
export async function submit(
  question: Question,
  shown: Reading,
  consent: { readonly reason: string; readonly correct: boolean; readonly confirmRemoval: boolean },
): Promise<Reading | null> {
  if (effectOf(await preview(question)) !== effectOf(shown)) return null;
  const done = await run(question, { ...consent, dryRun: false });
  return done.refusals.length === 0 ? done : null;
}

/** A new party gets another id in each dry run, so ids and their order say nothing. */
function effectOf({ counts, removal, flowChanges, flowChangeCount, result }: Reading): string {
  const isWhole = result?.changes.length === result?.changeCount;
  const changes = isWhole && result?.changes.map(({ subject, ...change }) => identityOf(change)).sort();
  return identityOf([
    counts,
    removal,
    flowChanges,
    flowChangeCount,
    result?.changeCount,
    result?.newNodeCount,
    changes,
  ]);
}

const CONTROLS: Readonly<Record<string, string>> = {
  '--valid-from': '“Effective date”',
  '--namespace': '“Namespace of new names”',
  '--source-namespace': '“Namespace of every source”',
  '--target-namespace': '“Namespace of every target”',
  'set fillDown in a profile': 'tick “Fill down” on its column',
  '--date-order': '“Order of dates”',
};

const FILL_DOWN = /(?<=If a blank means the table above, )set .*fillDown: .* in a profile$/;

const CHOOSE_ORDER = 'Choose “Order of dates” under “More settings”';

/** The server's advice names options of the command line, which here are controls. A quoted cell stays as it is. */
export function inPageWords(text: string): string {
  const said = text
    .replace(FILL_DOWN, 'tick “Fill down” on each column that is blank there')
    .replace(
      /"(?:[^"\\]|\\.)*"|Give --date-order [^(]+\(dateOrder in a profile\)|--[a-z-]+|set fillDown in a profile/g,
      (part) => (part.startsWith('Give ') ? CHOOSE_ORDER : (CONTROLS[part] ?? part)),
    );
  return said.charAt(0).toUpperCase() + said.slice(1);
}

export const encodingAdviceInPageWords = (text: string): string =>
  text.replace(
    /(name its encoding, as in|give) --encoding [\w-]+( \(encoding in a profile\))?/,
    'choose its encoding above',
  );
