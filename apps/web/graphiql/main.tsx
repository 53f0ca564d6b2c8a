import { createGraphiQLFetcher } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { type ReactElement, useMemo, useState } from 'react';
import { createRoot } from 'react-dom/client';

const KEY_ITEM = 'varve.key';

const FIRST_QUERY = `# Sign in to the web app, or paste an API key at the top right.
# The book on the left opens the docs.
{
  search(text: "", first: 10) {
    items { kind namespace name type }
  }
}
`;

/** Null unless someone is signed in to the web app. */
const user = await fetch('/auth/session')
  .then(async (response) => ((await response.json()) as { user?: string | null }).user ?? null)
  .catch(() => null);

function Page(): ReactElement {
  // The key stays in this tab alone, and is forgotten when it closes.
  const [key, setKey] = useState(sessionStorage.getItem(KEY_ITEM) ?? '');
  const fetcher = useMemo(() => {
    const headers: Record<string, string> =
      key === '' ? { 'x-varve-app': encodeURIComponent(user ?? '?') } : { authorization: `Bearer ${key}` };
    return createGraphiQLFetcher({ url: '../graphql', headers, enableIncrementalDelivery: false });
  }, [key]);
  const keep = (text: string): void => {
    sessionStorage.setItem(KEY_ITEM, text.trim());
    setKey(text.trim());
  };
  return (
    <GraphiQL fetcher={fetcher} defaultQuery={FIRST_QUERY}>
      <GraphiQL.Logo>
        <input
          type="password"
          aria-label="API key"
          placeholder={user ?? 'API key'}
          autoComplete="off"
          value={key}
          onChange={(event) => keep(event.target.value)}
          style={{ marginRight: 12, padding: '4px 8px', width: 220 }}
        />
        Varve
      </GraphiQL.Logo>
    </GraphiQL>
  );
}

createRoot(document.getElementById('root') ?? document.body).render(<Page />);
