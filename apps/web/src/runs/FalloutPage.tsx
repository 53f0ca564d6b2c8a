import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { Page } from '../ui/Page.js';
import { useHref, useNodeRef, useQueryString } from '../url/params.js';
import { Fallout } from './Fallout.js';

export default function FalloutPage(): ReactNode {
  const [of, href, [search]] = [useNodeRef(), useHref(), useQueryString()];
  const [dataVersion, heldAt] = [search.get('dataVersion'), search.get('heldAt')];
  const failedBy = search.get('failedBy');
  if (!of) return <Redirect href={href('/health')} replace />;
  const lead = dataVersion
    ? `Data version ${dataVersion}`
    : heldAt
      ? `What it held at ${heldAt}`
      : failedBy
        ? 'The failures of a finding that has cleared'
        : 'Its latest failures in a row';
  return (
    <Page title={of.name} lead={lead}>
      <Fallout
        source={{ of: { ...of, field: null }, dataVersion, heldAt, failedBy }}
        isKnownBad={!dataVersion && !heldAt}
      />
    </Page>
  );
}
