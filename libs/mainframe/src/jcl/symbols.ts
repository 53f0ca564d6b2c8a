/** What stands in a name for a date or time that changes with each run. */
const DATE = '{date}';

/** JCL's own limit, which also stops a symbol that doubles itself. */
const MAX_VALUE = 255;

const SYSTEM_DATES = /^L?(YYMMDD|HHMMSS|DATE|TIME|YR2|YR4|MON|DAY|JDAY|WDAY|HR|MIN|SEC)$/;
const WORKLOAD_SCHEDULER_DATES =
  /^[OC](YMD[1-3]?|DMY[12]?|DATE|TIME|DD|DDD|MM|MMYY|YY|YYYY|YYMM|YYYYMM|YYDDD|DDMMYY|YM|WW|HH|HHMM|HHMMSS)$/;
const CONTROL_M_DATES = /^\$?([OR]?(DATE|YEAR|MONTH|DAY|JULDAY|WDAY)|TIME|PREV|NEXT)$/;

const REFERENCE = /&&|%%\.|(&|%%|%(?=[OC]))([A-Z@#$][A-Z0-9@#$_]*)(?:\((\d{1,3}):(\d{1,3})\))?(\.?)/g;

/** The values of JCL symbols, and of a scheduler's variables under their names with `%%`. */
export class Symbols {
  private readonly values = new Map<string, string>();

  constructor(private readonly outer: Symbols | null = null) {}

  /** For this procedure and those that it calls. */
  declare(name: string, value: string): void {
    this.values.set(name, value.slice(0, MAX_VALUE));
  }

  /** A SET changes a procedure's own parameter, or else the job's symbol. */
  set(name: string, value: string): void {
    if (this.outer && !this.values.has(name)) this.outer.set(name, value);
    else this.declare(name, value);
  }

  /** What has no value stays, always with its closing period, so that every spelling of it gives one name. */
  substitute(text: string, { schedulerOnly = false } = {}): string {
    if (!/[&%]/.test(text)) return text;
    // In Control-M one period only joins two variables, and two stand for one.
    return text
      .replace(
        /(%%[\w@#$]+)(?:\.(?=%%[\w@#$])|(\.)\.)/g,
        (_, variable: string, period?: string) => `${variable}%%.${period ?? ''}`,
      )
      .replace(
        REFERENCE,
        (whole, sign?: string, name: string = '', start?: string, length?: string, period: string = '') => {
          if (sign === undefined) return whole === '&&' ? whole : '';
          if (sign === '%%') {
            const value = this.valueOf(sign + name) ?? this.valueOf(name);
            const known = value ?? (CONTROL_M_DATES.test(name) ? DATE : undefined);
            return (known ?? sign + name) + period;
          }
          const value = schedulerOnly || sign === '%' ? undefined : this.valueOf(name);
          if (value !== undefined)
            return start ? value.slice(Number(start) - 1, Number(start) - 1 + Number(length)) : value;
          if (WORKLOAD_SCHEDULER_DATES.test(name) || (sign === '&' && SYSTEM_DATES.test(name))) return DATE;
          return sign === '%' ? whole : `&${name}.`;
        },
      );
  }

  private valueOf(name: string): string | undefined {
    return this.values.get(name) ?? this.outer?.valueOf(name);
  }
}

/** The symbols, variables and `<PLACEHOLDERS>` that are left in a name. */
export function unresolvedIn(name: string): string[] {
  return (
    name.match(/(?<!&)&[A-Z@#$][\w@#$]*|%%?[\w@#$]+|<[\w-]+>|@[\w-]+@|\$?\{\{?(?!date\})[\w.-]+\}\}?/gi) ?? []
  );
}

/** Those of `unresolvedIn` that are not words, each with its closing period, and dates. A literal is matched to pass over it. */
const IN_STATEMENT = /'[^']*'|&[A-Z@#$][\w@#$]*\.?|%%[\w@#$]+|<[\w-]+>|\$?\{\{?[\w.-]+\}\}?/gi;

/** Replaces each symbol that is left in a control statement, outside its literals. */
export function withSymbolsAs(text: string, replace: (symbol: string) => string): string {
  return text.replace(IN_STATEMENT, (found) => (found.startsWith("'") ? found : replace(found)));
}

/** A name in upper case, less the periods that close its last symbols, with adjacent dates as one. */
export function tidyName(name: string): string {
  return name
    .toUpperCase()
    .replace(/(\{DATE\})+/g, DATE)
    .replace(/\.(?=$|[()])/g, '');
}
