import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Dialog } from '../ui/Dialog.js';
import { Problem } from '../ui/Loaded.js';
import type { Picture } from './picture-file.js';

/** Null while there is no current picture. */
export function Export({ picture }: { readonly picture: Picture | null }): ReactNode {
  const [error, setError] = useState<Error | null>(null);
  const save = async (format: 'svg' | 'png'): Promise<void> => {
    if (picture) await (await import('./picture-file.js')).save(picture, format);
  };
  return (
    <>
      {(['svg', 'png'] as const).map((format) => (
        <button
          key={format}
          type="button"
          className="button small"
          aria-label={`Export as ${format.toUpperCase()}`}
          disabled={!picture}
          onClick={() => void save(format).catch(setError)}
        >
          <Download aria-hidden />
          {format.toUpperCase()}
        </button>
      ))}
      {error && (
        <Dialog title="The picture was not saved" onClose={() => setError(null)}>
          <Problem error={error} />
        </Dialog>
      )}
    </>
  );
}
