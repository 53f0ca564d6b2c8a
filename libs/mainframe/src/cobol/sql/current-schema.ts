/** In a script, SET SCHEMA or else SET CURRENT SQLID qualifies the names of the statements that follow. */
import type { SqlSummary } from '../summary.js';
import type { Token } from '../text/lexer.js';

/** Without CURRENT it must start a statement, since an UPDATE may set a column of that name. */
const QUOTED_SCHEMA =
  /(\bSET(?:\s+CURRENT[\s_]+|(?<=(?:^|;)\s*SET)\s+)(?:SQLID|SCHEMA)\s*(?:=\s*)?)'([^'\s;]+) *'/gi;
const SETTING = /^SET (?:CURRENT[ _])?(SQLID|SCHEMA) (?:= )?(.*)/;
/** Only the run knows what these are. */
const REGISTER = /^(?:(?:SESSION_)?USER|DEFAULT)$|[ ']/;

/** A script's literals are dropped before it is parsed, and these are names. */
export function withSchemasUnquoted(text: string): string {
  return text.replace(QUOTED_SCHEMA, '$1 $2');
}

export class CurrentSchema {
  private readonly registers = new Map<string, string | undefined>();

  follow(statement: readonly Token[]): void {
    if (statement[0]?.text !== 'SET') return;
    const [, register, value = ''] = SETTING.exec(statement.map(({ text }) => text).join(' ')) ?? [];
    if (register === 'SCHEMA' && value === 'DEFAULT') this.registers.delete(register);
    else if (register) this.registers.set(register, REGISTER.test(value) ? undefined : value);
  }

  qualified(statement: SqlSummary): SqlSummary {
    const schema = this.registers.get(this.registers.has('SCHEMA') ? 'SCHEMA' : 'SQLID');
    if (!schema) return statement;
    const full = (table: string): string => (table.includes('.') ? table : `${schema}.${table}`);
    return {
      ...statement,
      reads: statement.reads.map(full),
      writes: statement.writes.map(full),
      result: statement.result.map((column) => ({
        ...column,
        from: column.from.map((source) => ({ ...source, table: full(source.table) })),
      })),
      flows: statement.flows.map((flow) => ({
        ...flow,
        fromTable: full(flow.fromTable),
        toTable: flow.toTable && full(flow.toTable),
      })),
    };
  }
}
