/** The languages that are recognised and not read. */
export const LANGUAGES = ['pli', 'assembler', 'bms', 'mfs', 'ims-definition', 'rexx', 'easytrieve'] as const;

export type MemberKind =
  'jcl' | 'cobol' | 'copybook' | 'psb' | 'dbd' | 'csd' | 'schedule' | (typeof LANGUAGES)[number] | 'text';

const HEAD_CHARACTERS = 200_000;
/** Compiler options and the like may stand before a program's first division. */
const LINES_BEFORE_DIVISION = 8;

const JCL_STATEMENT = /^\/\/[^\s*]{0,40}[ \t]+(JOB|EXEC|DD|PROC|SET|INCLUDE|JCLLIB|OUTPUT)(\s|$)/m;
/** What a scheduler, JES or a licence puts before the first statement. */
const BEFORE_JCL = /^(\s*$|\s*%%|#[A-Z]|\/\*|\*)/;
const DIVISION = /^(.{6})?\s*((IDENTIFICATION|ID)\s+DIVISION|PROGRAM-ID)\b/i;
const DATA_ITEM = /^(.{6})?\s*(\d\d?\s+[A-Z:(][\w:()-]*(\s|\.|$)|EXEC\s+SQL\b)/i;
const COBOL_COMMENT = /^(.{6}[*/]|\s*\*|.{0,6}\s*$)/;

/** An assembler statement with one of these operations, and operands that start so. */
const macro = (operation: string): RegExp =>
  new RegExp(`^(?:[A-Z@#$&.][\\w@#$&]{0,62})? +(?:${operation})`, 'm');

/** Each is a PL/I statement that SQL, which declares things too, does not have. Column 1 may hold a carriage control. */
const PLI = new RegExp(
  [
    /^.? *[\w@#$]+ *:\s*(?:\/\*[^\n]*\*\/\s*)?(?:PROC|PROCEDURE|PACKAGE)\s*(?:[(;]|OPTIONS|RETURNS|RECURSIVE|REORDER|EXPORTS)/,
    /^.? *(?:DCL\s+[\w@#$(]|DECLARE\s+0?1\s+[\w@#$])/,
    /^.? *DECLARE\s[^;]{1,80}\b(?:FIXED\s+(?:BIN|DEC)|BUILTIN|BASED *\(|INIT(?:IAL)? *\(|FILE\s+(?:RECORD|STREAM))/,
    /^.? *%INCLUDE\s+[\w@#$()]+ *;|^[*%]PROCESS\b/,
    /^ +\d\d? +[\w@#$]+ *(?:\([\d:, ]+\) *)?(?: CHAR(?:ACTER)? *\(| BIT *\(| FIXED\b| (?:BIN|BINARY|DEC|DECIMAL) +FIXED| PIC(?:TURE)? *')/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'im',
);

/** The first that fits counts. IMS's and CICS's definitions are assembler macros, so they come before assembler. */
const SIGNS: readonly (readonly [MemberKind, RegExp])[] = [
  ['psb', macro('PSBGEN\\s|PCB +(?:TYPE|DBDNAME|PROCOPT)=')],
  ['dbd', macro('DBD +[A-Z]+=|DBDGEN\\b|SEGM +NAME=')],
  ['schedule', /^\s{0,9}<DEFTABLE\b|^.{0,2}LJOB,JOB=/m],
  ['csd', /^ {0,9}DEFINE +(FILE|PROGRAM|TRANSACTION|MAPSET|LIBRARY) ?\(/m],
  ['bms', macro('DFHM(?:SD|DI|DF) ')],
  ['mfs', macro('(?:FMTEND|MSGEND)\\b|[DM]FLD +\\S*(?:POS|LTH)=')],
  [
    'ims-definition',
    macro('(?:APPLCTN|TRANSACT|DATABASE|IMSCTRL|DFSMDA) +\\S*(?:PSB|CODE|DBD|SYSTEM|TYPE)='),
  ],
  [
    'ims-definition',
    /^ *(?:INIT|CHANGE|NOTIFY|DELETE|LIST|GENJCL)\.(?:DB|DBDS|DBDSGRP|RECON|CAGRP|IC|PART|ADS)\b/m,
  ],
  ['rexx', /^ {0,9}\/\*.{0,70}\bREXX\b/m],
  ['pli', PLI],
  [
    'assembler',
    macro(
      "(?:CSECT|DSECT|RSECT|MACRO|LTORG|DFHEIENT|CEEENTRY)(?: |$)|USING +[\\w*@#$]+,R?\\d|D[CS] +\\d*[ABCDFHPVXZ](?:L\\d+)?(?:['( ]|$)|EQU +[*\\d]",
    ),
  ],
  // The assembler takes lower case too, where only signs that no prose has are safe.
  [
    'assembler',
    /^(?:[a-z@#$][\w@#$]{0,62})? +(?:[cdr]sect *$|using +[\w*@#$]+,r?\d+\b|d[cs] +\d*[cpxz]l\d)/m,
  ],
  ['easytrieve', /^ {0,9}JOB +INPUT\b/m],
];

/** Tells what a member is from its text alone, since exports keep no folder or extension that can be trusted. */
export function recognise(text: string): MemberKind {
  const head = text.slice(0, HEAD_CHARACTERS);
  if (firstLines(head, 1, BEFORE_JCL)[0]?.startsWith('//') && JCL_STATEMENT.test(head)) return 'jcl';
  // A manual may show any language.
  if (head.includes('```') && /^ {0,8}```/m.test(head)) return 'text';
  const code = firstLines(head, LINES_BEFORE_DIVISION, COBOL_COMMENT);
  if (code.some((line) => DIVISION.test(line))) return 'cobol';
  const signed = SIGNS.find(([, sign]) => sign.test(head));
  if (signed) return signed[0];
  return code.some((line) => DATA_ITEM.test(line)) && /\b(PIC|PICTURE|SQL|USAGE)\b/i.test(head)
    ? 'copybook'
    : 'text';
}

/** Without their sequence numbers. */
function firstLines(text: string, count: number, ignored: RegExp): string[] {
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    const card = line.slice(0, 72);
    if (!ignored.test(card) && lines.push(card) === count) break;
  }
  return lines;
}
