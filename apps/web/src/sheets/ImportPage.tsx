import './sheets.css';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { type Models, useModels } from '../modeling/record.js';
import { useRole, useSession } from '../session/session.js';
import { download } from '../ui/download.js';
import { DownloadButton } from '../ui/DownloadButton.js';
import { Empty, Loaded, Problem, Spinner } from '../ui/Loaded.js';
import { Card, Page } from '../ui/Page.js';
import { Columns } from './Columns.js';
import { Destination } from './Destination.js';
import { EncodingCard } from './EncodingCard.js';
import { ExportButton } from './ExportButton.js';
import { Files } from './Files.js';
import { encodingAdviceInPageWords, NO_SETTINGS, preview, type Settings, type Upload } from './importing.js';
import { type Layout, layoutsIn, profileOf } from './profile.js';
import { ProfileButtons } from './ProfileButtons.js';
import { Rows } from './Rows.js';
import { Submit } from './Submit.js';

/** Each preview sends the files, so it waits for a pause in the typing, and for a longer one where they are large. */
const [PAUSE_MS, PAUSE_MS_A_MB] = [350, 300];

export default function ImportPage(): ReactNode {
  const { me } = useSession();
  const [isModeler, models] = [useRole('MODELER'), useModels()];
  return (
    <Page
      title="Import"
      lead="Load the mappings, glossaries and lists of owners that you already have."
      actions={
        <>
          <DownloadButton download={() => download('/api/v1/sheets/template', {})}>Template</DownloadButton>
          <ExportButton />
        </>
      }
    >
      {!isModeler ? (
        <Empty>
          Importing needs the modeler role, which {me.name} does not have. An administrator can grant it.
        </Empty>
      ) : models.data ? (
        // A later failure to list the models must not take the user's files and choices with it.
        <Importing models={models.data} />
      ) : (
        <Loaded query={models}>{() => null}</Loaded>
      )}
    </Page>
  );
}

function Importing({ models }: { readonly models: Models }): ReactNode {
  const [files, setFiles] = useState<readonly Upload[]>([]);
  const [typed, setTyped] = useState(NO_SETTINGS);
  const [settings, settle] = useState(typed);
  const [edited, setEdited] = useState<readonly Layout[] | null>(null);
  const change = (changed: Partial<Settings>): void => setTyped((old) => ({ ...old, ...changed }));
  const megabytes = files.reduce((sum, { size }) => sum + size, 0) / 2 ** 20;
  useEffect(() => {
    const timer = setTimeout(() => settle(typed), PAUSE_MS + PAUSE_MS_A_MB * megabytes);
    return () => clearTimeout(timer);
  }, [typed, megabytes]);

  const question = { files, settings };
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['import', files.map(({ id, encoding }) => [id, encoding]), settings],
    queryFn: ({ signal }) => preview(question, signal),
    enabled: files.length > 0,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const isStale = isFetching || settings !== typed;
  if (edited && !isStale) setEdited(null);
  const reading = error ? undefined : data;
  const encodingOf = ({ name, encoding }: Upload): Upload['encoding'] =>
    encoding ?? (reading && layoutsIn(reading).find(({ tab }) => tab.file === name)?.entry.encoding);
  return (
    <>
      <Files files={files} onChange={setFiles} />
      {files.map(
        (file) =>
          file.undecoded && (
            <EncodingCard
              key={file.id}
              name={file.name}
              bytes={file.undecoded}
              encoding={encodingOf(file)}
              onChange={(encoding) =>
                setFiles(files.map((one) => (one === file ? { ...file, encoding } : one)))
              }
            />
          ),
      )}
      {files.length > 0 && (
        <>
          <Destination models={models} settings={typed} change={change} />
          <Card
            title="Columns"
            lead={
              <small>Check what each is read as. A saved profile reads the next file the same way.</small>
            }
            actions={
              <ProfileButtons
                given={typed.profile}
                inEffect={isStale ? undefined : reading?.profile}
                onChange={(profile) => change({ profile })}
              />
            }
          >
            <Problem error={error && new Error(encodingAdviceInPageWords(error.message))} retry={refetch} />
            {reading && (
              <Columns
                layouts={edited ?? layoutsIn(reading)}
                onChange={(layouts) => {
                  setEdited(layouts);
                  change({ profile: profileOf(reading, layouts, settings) });
                }}
              />
            )}
          </Card>
          {reading && (
            <div className="import-outcome" aria-busy={isStale}>
              <Rows
                question={question}
                reading={reading}
                goodRowsOnly={typed.goodRowsOnly}
                onGoodRowsOnly={(goodRowsOnly) => change({ goodRowsOnly })}
              />
              <Submit question={question} reading={reading} models={models} isStale={isStale} />
            </div>
          )}
          {isStale && (
            <div className="import-busy">
              <Spinner label="Reading the files…" />
            </div>
          )}
        </>
      )}
    </>
  );
}
