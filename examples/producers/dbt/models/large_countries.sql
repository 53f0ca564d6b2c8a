with totals as (
  select * from {{ ref('country_totals') }}
)

select country from totals where total > 50
