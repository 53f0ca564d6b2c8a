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
    earlierApprovers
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

graphql(`
  fragment Measures on Coverage {
    traced {
      count
      total
      cannotTell
    }
    owned {
      count
      total
    }
    defined {
      count
      total
    }
    attested {
      count
      total
      cannotTell
    }
  }
`);

graphql(`
  fragment Step on PathStep {
    node {
      ...Place
    }
    via {
      name
    }
    coarse
  }
`);

graphql(`
  fragment Owner on Ownership {
    role
    party {
      id
      name
    }
  }
`);
