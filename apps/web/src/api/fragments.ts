import { graphql } from '../generated/index.js';

// What many pages ask for. Any query can spread these.

graphql(`
  fragment Place on Node {
    id
    kind
    namespace
    name
    field
  }
`);

graphql(`
  fragment Record on Commit {
    number
    at
    kind
    actor
    author
    approver
    bypassedReview
    reason
    proposal
  }
`);

graphql(`
  fragment Change on Difference {
    category
    change
    node {
      ...Place
    }
    before
    after
  }
`);
