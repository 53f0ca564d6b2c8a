import { createGraphiQLFetcher } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { type ReactElement, useMemo, useState } from 'react';
import { createRoot } from 'react-dom/client';

const KEY_ITEM = 'varve.key';

const FIRST_QUERY = `# Paste an API key at the top right.
# The book on the left opens the docs.
{
  search(text: "", first: 10) {
    items { kind namespace name type }
  }
}
`;

function Page(): ReactElement {
  // The key stays in this tab alone, and is forgotten when it closes.
  const [key, setKey] = useState(sessionStorage.getItem(KEY_ITEM) ?? '');
  const fetcher = useMemo(() => {
    const headers: Record<string, string> = key === '' ? {} : { authorization: `Bearer ${key}` };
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
          placeholder="API key"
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
