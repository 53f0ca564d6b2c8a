import { ApiError, request } from '../api/request.js';
import type { EditModelMutation, ModelEdit, SessionQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import type { Draft } from './draft.js';
import { editOf } from './edit.js';
import { identityOf } from './parts.js';
import { EffectiveDay } from './periods.js';
import { fetchModels, fetchSaid } from './record.js';

const EDIT = graphql(`
  mutation EditModel($edit: ModelEdit!, $dryRun: Boolean!, $correct: Boolean!) {
    editModel(edit: $edit, dryRun: $dryRun, correct: $correct) {
      commit
      proposal {
        id
      }
      changes {
        ...ModelChange
      }
      newNodes {
        ...NewNode
      }
      warnings {
        path
        message
      }
    }
  }
`);

type Result = EditModelMutation['editModel'];

export interface Preview {
  readonly edit: ModelEdit;
  readonly isReviewed: boolean;
  /** The author's open proposal, to which this would be added. */
  readonly proposal: string | undefined;
  /** Null where it has errors. */
  readonly result: Result | null;
  readonly errors: Result['warnings'];
  /** It wipes something from its very start, which the author must mean. */
  readonly isCorrection: boolean;
}

/** Reads the model afresh: an edit made from an old reading would undo what has been added since. */
export async function preview(draft: Draft, { me, store }: SessionQuery): Promise<Preview> {
  const models = await fetchModels(me);
  const model = draft.model.trim();
  const edit = editOf(
    draft,
    await fetchSaid(models, model),
    new EffectiveDay(draft.validFrom, store.timeZone),
  );
  const asked = { edit, isReviewed: models.isReviewed, proposal: models.known.get(model)?.proposal };
  const attempt = async (correct: boolean): Promise<Preview> => {
    try {
      const { editModel } = await request(EDIT, { edit, dryRun: true, correct });
      return { ...asked, result: editModel, errors: [], isCorrection: correct };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.code === 'CORRECTION_REQUIRED' && !correct) return attempt(true);
      if (error.code !== 'INVALID_MODEL') throw error;
      return {
        ...asked,
        result: null,
        errors: error.details.problems as Preview['errors'],
        isCorrection: false,
      };
    }
  };
  return attempt(false);
}

/** Null, with nothing sent, if the draft would no longer do what was previewed. */
export async function submit(draft: Draft, session: SessionQuery, shown: Preview): Promise<Result | null> {
  const fresh = await preview(draft, session);
  if (effectOf(fresh) !== effectOf(shown)) return null;
  return (await request(EDIT, { edit: shown.edit, dryRun: false, correct: shown.isCorrection })).editModel;
}

/** A new party gets another id in each dry run, so ids and their order say nothing. */
function effectOf({ result, ...asked }: Preview): string {
  return identityOf([asked, result?.changes.map(({ subject, ...change }) => identityOf(change)).sort()]);
}
