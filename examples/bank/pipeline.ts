import type { Name } from '#model';

export interface Table extends Name {
  /** Types by column. */
  readonly columns: Readonly<Record<string, string>>;
}

/** An output column's source: a table, its column, and how it is used. */
type Source = readonly [
  Table,
  string,
  'IDENTITY' | 'TRANSFORMATION' | 'AGGREGATION' | 'HASH' | 'FILTER' | 'JOIN',
];

export interface Job {
  readonly engine: 'spark' | 'dbt';
  readonly name: string;
  readonly output: Table;
  readonly columns: Readonly<Record<string, readonly Source[]>>;
  /** A dbt model's compiled query. */
  readonly sql?: string;
}

const landing = (name: string, columns: Table['columns']): Table => ({
  namespace: 's3://meridian-landing',
  name,
  columns,
});
const warehouse = (name: string, columns: Table['columns']): Table => ({
  namespace: 'postgres://warehouse:5432',
  name: `bank.${name}`,
  columns,
});

/** The nightly jobs in the order that they run. `inEuros` is the ledger's schema change, and `haircut` is taken off market values. */
export function nightlyJobs(inEuros: boolean, haircut = 0.15): Job[] {
  const amount = inEuros ? 'amount_eur' : 'amount';
  const balance = inEuros ? 'balance_eur' : 'balance';
  const money = inEuros ? 'numeric(17,2)' : 'numeric(15,2)';
  const ledgerFile = landing('gl/balances', {
    account: 'string',
    holder: 'string',
    product: 'string',
    [amount]: 'decimal',
  });
  const priceFile = landing('vendor/prices', { isin: 'string', price: 'decimal' });
  const balances = warehouse('core.balances', {
    account: 'text',
    holder_hash: 'text',
    product: 'text',
    [balance]: money,
  });
  const prices = warehouse('core.prices', { isin: 'text', price: 'numeric(9,4)' });
  const assets = warehouse('marts.liquid_assets', { isin: 'text', market_value: 'numeric' });
  const outflows = warehouse('marts.net_outflows', { product: 'text', outflow: 'numeric' });
  const position = warehouse('marts.liquidity_position', {
    liquid_assets: 'numeric',
    net_outflows: 'numeric',
  });
  const concentration = warehouse('marts.deposit_concentration', { holder_hash: 'text', total: 'numeric' });
  return [
    {
      engine: 'spark',
      name: 'load_balances',
      output: balances,
      columns: {
        account: [[ledgerFile, 'account', 'IDENTITY']],
        holder_hash: [[ledgerFile, 'holder', 'HASH']],
        product: [[ledgerFile, 'product', 'IDENTITY']],
        [balance]: [[ledgerFile, amount, 'IDENTITY']],
      },
    },
    {
      engine: 'spark',
      name: 'load_prices',
      output: prices,
      columns: { isin: [[priceFile, 'isin', 'IDENTITY']], price: [[priceFile, 'price', 'IDENTITY']] },
    },
    {
      engine: 'dbt',
      name: 'liquid_assets',
      output: assets,
      sql: `select p.isin, b.${balance} * p.price * (1 - ${haircut}) as market_value
        from bank.core.balances b join bank.core.prices p on p.isin = b.account`,
      columns: {
        isin: [[prices, 'isin', 'IDENTITY']],
        market_value: [
          [balances, balance, 'TRANSFORMATION'],
          [prices, 'price', 'TRANSFORMATION'],
          [balances, 'account', 'JOIN'],
        ],
      },
    },
    {
      engine: 'dbt',
      name: 'net_outflows',
      output: outflows,
      columns: {
        product: [[balances, 'product', 'IDENTITY']],
        outflow: [
          [balances, balance, 'AGGREGATION'],
          [balances, 'product', 'FILTER'],
        ],
      },
    },
    {
      engine: 'dbt',
      name: 'liquidity_position',
      output: position,
      sql: `select (select sum(market_value) from bank.marts.liquid_assets) as liquid_assets,
        (select sum(outflow) from bank.marts.net_outflows) as net_outflows`,
      columns: {
        liquid_assets: [[assets, 'market_value', 'AGGREGATION']],
        net_outflows: [[outflows, 'outflow', 'AGGREGATION']],
      },
    },
    {
      engine: 'dbt',
      name: 'deposit_concentration',
      output: concentration,
      columns: {
        holder_hash: [[balances, 'holder_hash', 'IDENTITY']],
        total: [[balances, balance, 'AGGREGATION']],
      },
    },
  ];
}
