import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { departuresFromSpec } from '#openlineage';
import { freshEvents } from '../support/events.js';
import { describeWithPublicFiles, PUBLIC } from '../support/shared.js';
import { specValidator } from '../support/spec.js';

const sound = freshEvents().run({ job: 'job', at: '2026-01-01', inputs: ['a'], outputs: ['b'] });

test('every departure is named by its path', () => {
  expect(departuresFromSpec(sound)).toEqual([]);
  const event = {
    ...sound,
    eventTime: '2026-01-01T00:00:00',
    schemaURL: undefined,
    run: { runId: '7', facets: { nominalTime: {} } },
  };
  expect(departuresFromSpec(event).sort()).toEqual([
    'eventTime must be an RFC 3339 time with a zone',
    'run.facets.nominalTime._producer is missing',
    'run.facets.nominalTime._schemaURL is missing',
    'run.facets.nominalTime.nominalStartTime is missing',
    'run.runId must be a UUID',
    'schemaURL is missing',
  ]);
});

test("the parent job facet and an assertion's status are checked", () => {
  const sent = readFileSync('test/fixtures/cases/assurance/new-facets/events.ndjson', 'utf8');
  expect(departuresFromSpec(JSON.parse(sent))).toEqual([]);
  const spoiled = sent.replace('"name": "dag"', '"name": 1').replace('"skip"', '0');
  expect(departuresFromSpec(JSON.parse(spoiled)).sort()).toEqual([
    'inputs[0].inputFacets.dataQualityAssertions.assertions[0].status must be text',
    'job.facets.parent.job.name must be text',
  ]);
});

describeWithPublicFiles("the check agrees with the spec's own schemas", () => {
  const textsOf = (folder: string, ending: string) =>
    readdirSync(join(PUBLIC, folder), { recursive: true })
      .filter((name) => name.endsWith(ending))
      .map((name) => readFileSync(join(PUBLIC, folder, name), 'utf8'));
  const disagreements = (events: object[]) => {
    const validate = specValidator();
    const verdicts = events.map((event) => [validate(event), departuresFromSpec(event)]);
    expect(new Set(verdicts.map(([theirs]) => theirs.length === 0)).size).toBe(2);
    return verdicts.filter(([theirs, ours]) => (theirs.length === 0) !== (ours.length === 0));
  };

  test('on the public events', () => {
    const events = textsOf('.', '.ndjson').flatMap((text) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );
    expect(events).toHaveLength(174);
    expect(disagreements(events)).toEqual([]);
  });

  test("on the spec's facet examples in every place, with each value in turn missing or of another type", () => {
    const spoiled = (value: unknown): unknown[] => {
      if (typeof value !== 'object' || value === null) return [typeof value === 'string' ? 7.5 : 'text'];
      if (Array.isArray(value))
        return value.flatMap((item, index) => spoiled(item).map((one) => value.with(index, one)));
      return Object.entries(value).flatMap(([key, member]) =>
        [undefined, ...spoiled(member)].map((one) => ({ ...value, [key]: one })),
      );
    };
    const [dataset] = sound.inputs;
    const events = textsOf('spec/tests', '.json')
      .map((text) => JSON.parse(text))
      .flatMap((facets) => [facets, ...spoiled(facets)])
      .flatMap((facets) => [
        { ...sound, run: { ...sound.run, facets } },
        // These schemas are older than the job facet `parent`, which has a test of its own.
        { ...sound, job: { ...sound.job, facets: { ...facets, parent: undefined } } },
        { ...sound, inputs: [{ ...dataset, facets }] },
        { ...sound, inputs: [{ ...dataset, inputFacets: facets }] },
        { ...sound, outputs: [{ ...dataset, outputFacets: facets }] },
      ]);
    expect(disagreements(JSON.parse(JSON.stringify(events)))).toEqual([]);
  });
});
