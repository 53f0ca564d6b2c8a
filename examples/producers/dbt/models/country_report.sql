with totals as (
  select * from {{ ref('country_totals') }}
)

select * from totals
