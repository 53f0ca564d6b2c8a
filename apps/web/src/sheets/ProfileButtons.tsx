import { type ReactNode, useState } from 'react';
import { DialogButton } from '../ui/DialogButton.js';
import { save } from '../ui/download.js';
import { textOf } from '../ui/file-text.js';
import { FileButton } from '../ui/FileButton.js';
import { FormDialog } from '../ui/FormDialog.js';
import { Problem } from '../ui/Loaded.js';

interface Props {
  /** As the user gave it. Empty for none. */
  readonly given: string;
  /** With every column spelled out, once the files have been read with it. */
  readonly inEffect: string | undefined;
  readonly onChange: (profile: string) => void;
}

const MAX_BYTES = 1_000_000;
const AT_ONCE = { error: null, isPending: false };

export function ProfileButtons({ given, inEffect, onChange }: Props): ReactNode {
  const [error, setError] = useState<Error | null>(null);
  const load = async (file: File | undefined): Promise<void> => {
    setError(null);
    if (file && file.size > MAX_BYTES) throw new Error(`${file.name} is too large to be a profile.`);
    if (file) onChange(await textOf(file));
  };
  return (
    <>
      <FileButton accept=".yaml,.yml,.json" onPick={([file]) => void load(file).catch(setError)}>
        Load a profile
      </FileButton>
      <DialogButton label="Edit the profile" className="button small">
        {(close) => (
          <div className="wide-dialog">
            <FormDialog
              title="The profile"
              submit="Use it"
              action={AT_ONCE}
              onClose={close}
              onSubmit={(typed) => {
                onChange(typed.text('profile'));
                close();
              }}
            >
              <p className="muted">
                It says how each tab is read. It can also give <code>separators</code> for several sources in
                a cell, <code>stages</code> for several hops in a row, and rows to <code>skipWhen</code>.
              </p>
              <textarea
                name="profile"
                className="import-profile"
                aria-label="Profile, as YAML"
                rows={18}
                spellCheck={false}
                defaultValue={inEffect ?? given}
              />
            </FormDialog>
          </div>
        )}
      </DialogButton>
      <button
        type="button"
        className="button small"
        disabled={inEffect === undefined}
        onClick={() => save(new Blob([inEffect ?? ''], { type: 'application/yaml' }), 'profile.yaml')}
      >
        Save the profile
      </button>
      {given !== '' && (
        <button type="button" className="button small danger" onClick={() => onChange('')}>
          Forget it
        </button>
      )}
      <Problem error={error} />
    </>
  );
}
