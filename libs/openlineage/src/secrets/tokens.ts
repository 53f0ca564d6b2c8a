// Finds the tokens and keys that are known by their format, under whatever name they stand.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { secretsMatching, type Span } from './passage.js';

/**
 * The rules of Secretlint that report just a token, each with what its tokens begin with or hold. Running them all on
 * every event would slow intake. Its rules for URIs and settings are left out, since they report the host as well.
 */
const PREFIXES: Readonly<Record<string, string>> = {
  '1password': 'ops_ey',
  anthropic: 'sk-ant-',
  databricks: 'dapi[0-9A-Fa-f]{4}',
  docker: 'dckr_pat_',
  figma: 'figd_',
  github: 'ghp_|gho_|ghu_|ghs_|ghr_|github_pat_',
  gitlab: 'glpat-',
  grafana: 'glc_|glsa_',
  groq: 'gsk_',
  'hashicorp-vault': String.raw`hvs\.|hvb\.|hvr\.`,
  huggingface: 'hf_',
  linear: 'lin_api_',
  notion: 'ntn_',
  npm: 'npm_',
  openai: 'T3BlbkFJ',
  privatekey: 'PRIVATE KEY',
  sendgrid: String.raw`SG\.`,
  shopify: 'shp[pcas][ats]_',
  slack: String.raw`xox[bpaor]-|xapp-|hooks\.slack`,
};
/** Formats that Secretlint lacks: Varve's keys, JSON Web Tokens, Google's keys, and a private key that is cut off or encrypted. */
const OTHER_FORMATS =
  /(?<secret>(?<![\w-])(?:varve_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])|eyJ[\w-]{4,}\.[\w-]{4,}\.[\w-]*|AIza[\w-]{35}|ya29\.[\w-]{20,})|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w+/=\s\\:,]{20,}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?)/dg;

export const TOKEN_PREFIXES: readonly string[] = [
  ...Object.values(PREFIXES),
  String.raw`eyJ|AIza|ya29\.|varve_[\w-]{43}`,
].flatMap((prefixes) => prefixes.split('|'));

/** What those rules use of Secretlint's core, whose own runner is asynchronous. */
interface Rule {
  readonly meta: { readonly id: string };
  create(
    context: { createTranslator(): () => null; report(finding: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string }): void };
}

const SCANNERS = Object.entries(PREFIXES).map(([name, prefix]) => {
  const rule = (rules as unknown as Rule[]).find(
    ({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`,
  );
  if (!rule) throw new Error(`Secretlint has no rule for ${name}`);
  return { rule, prefix: new RegExp(prefix) };
});

export function knownTokens(content: string): Span[] {
  const found = secretsMatching(OTHER_FORMATS, content);
  const context = {
    createTranslator: () => (): null => null,
    report({ range: [start, end] }: { range: [number, number] }): void {
      // A token has digits or capitals, which the name of a table or a job that begins alike has not.
      if (/[A-Z\d].*[A-Z\d]/s.test(content.slice(start + 3, end))) found.push({ start, end });
    },
  };
  for (const { rule, prefix } of SCANNERS)
    if (prefix.test(content)) rule.create(context, {}).file({ content });
  return found;
}
