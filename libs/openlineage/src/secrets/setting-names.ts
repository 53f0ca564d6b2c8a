// Which names are those of secrets, and which values only stand for one.

/** `likely` is a word that data uses too: a `token` can be a column, a partition or a currency. */
export type Secrecy = 'certain' | 'likely';

const PASSWORD = 'pass(?:word|wort|wd|phrase|code)|pwd|(?:store|key|ssh|db)pass|pswd';
const KEY =
  '(?:api|access|account|private|pvt|secret|sas|master|encryption|signing|subscription|keystore|fernet)[_.-]?key';
const TOKEN = '(?:access|auth|api|session|refresh|bearer|sas|security)[_.-]?token';
const OTHERS = String.raw`(?:client|app|api|consumer)[_.-]?secret|secret_string|auth\.user\.info|sharedaccesssignature`;
const COMMON = 'secret|token|credentials?|authorization';

/** Every name of a secret holds one of these. */
export const SECRET_WORDS: readonly string[] = [
  'pass(?!ed)',
  'pwd',
  'pswd',
  '_pw(?![a-z])',
  'secret',
  'token',
  'credential',
  'authorization',
  'cookie',
  String.raw`auth"\s{0,8}:\s{0,8}\[`,
  `key(?<=${KEY})`,
  // The columns of a warehouse's schemas and column lineage often end so.
  String.raw`key(?<=[_.-]key)(?![a-z]|" ?: ?\{|", ?"(?:type|transformations)")`,
  String.raw`user\.info`,
  'sig(?:nature)?(?:=|%3d)',
  'sharedaccesssignature',
  String.raw`fs\.azure`,
];

const CERTAIN = new RegExp(
  String.raw`(?:${PASSWORD}|${KEY}|${TOKEN}|${OTHERS})(?:[_.-]?(?:\d{1,2}|value|content|pem|base64|prod))?$|^(?:spark\.hadoop\.)?fs\.azure\.(?:.*(?:${KEY}|secret|token)|sas)\.(?!provider|expiration)`,
  'i',
);
const LIKELY = new RegExp(`(?:${COMMON})$|[a-z][_.-]pass$`, 'i');
const IN_VARIABLE = new RegExp(
  `${PASSWORD}|${KEY}|(?:${COMMON})(?!i[sz]|ar)|(?:^|[_.-])pass(?:$|[_.-])|[_.-](?:key|pw)$`,
  'i',
);
/** A variable that says something about a secret, or that names a key of a table. */
const ABOUT_A_SECRET =
  /[_.-](?:file|path|dir|url|uri|endpoint|name|type|arn|provider|backend|enabled|ttl|length|count)$|(?:partition|primary|foreign|unique|sort|dist|join|merge|business|surrogate|public|s3|object|date)[_.-]key$/i;

/** In a variable's or a parameter's name, the word may stand anywhere. */
export function secrecyOf(name: string, isVariable: boolean): Secrecy | null {
  if (CERTAIN.test(name)) return 'certain';
  if (isVariable && IN_VARIABLE.test(name) && !ABOUT_A_SECRET.test(name))
    return /[_.-]/.test(name) ? 'certain' : 'likely';
  return LIKELY.test(name) ? 'likely' : null;
}

/** A name in capitals is most likely a variable's, unless it is a warehouse's `CUSTOMER_KEY`. */
export const looksLikeVariable = (name: string): boolean => !/[a-z]|_KEY$/.test(name);

const PLACEHOLDER =
  /^(?:\**|\?|%s?|%\(\w+\)s|\$\d|\$[A-Z_]+|\$\{[\w.:/-]+\}|\{\{ ?[a-z][\w.]*(?:[ ([].*)?\}\}|<[a-z_ -]+>|\[(?:hidden|redacted|masked)\]|\*+\(redacted\)|erased-[0-9a-f]{8}-\d+|None|null|NULL|[Tt]rue|[Ff]alse|YES|NO)$/;

/** A schema or a signature gives a type after the name of a column or a parameter. */
const TYPE =
  /^(?:str|string|String(?:Type)?|STRING|text|TEXT|object|(?:n?varchar2?|N?VARCHAR2?)(?:\(\d+\))?)$/;

/** Whether the value is empty, is masked already, says where the secret is to come from, or is something else. */
export function holdsNoSecret(name: string, value: string): boolean {
  if (PLACEHOLDER.test(value)) return true;
  if (/^(?:OLD)?PWD$/.test(name)) return /^\/[\w./-]*$/.test(value);
  // dbt ends each run with a count such as `PASS=12`.
  if (name === 'PASS') return /^\d{1,4}$/.test(value);
  return name !== '' && TYPE.test(value);
}

/** Whether a bare word is unlike a word of a sentence, a number or the name of a column. */
export function looksRandom(word: string): boolean {
  return word.length >= 6 && /[a-z]/i.test(word) && /[\d!#$%&*+@^~]/.test(word) && !/^\w+\.\w+$/.test(word);
}
